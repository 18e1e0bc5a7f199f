#include "output/video_writer.hpp"

#include "signals.hpp"

#include <fmt/core.h>

namespace mjpegcl::cli {
namespace {

/// What must stay the same beside the size.
std::string describe_layout(const Frame& frame) {
  const bool keeps_range = frame.format == PixelFormat::gray || frame.plane_count > 1 ||
                           frame.format == PixelFormat::yuv;
  if (!keeps_range) return {};
  return fmt::format("{}-range {}", name(frame.range), describe_sampling(frame));
}

} // namespace

void VideoWriter::write(Frame frame, const Origin& origin) {
  if (latest_.empty()) {
    width_ = frame.width;
    height_ = frame.height;
    layout_ = describe_layout(frame);
    file_.write(stream_header(frame));
  } else {
    require_same_shape(frame, origin);
    fill_up_to(origin.slot);
  }
  // The first picture also stands in for any that failed ahead of it.
  latest_frame_ = std::move(frame);
  latest_ = lay_out(latest_frame_);
  fill_up_to(origin.slot + 1);
}

void VideoWriter::release_frames() {
  if (latest_frame_.plane_count == 0) return;
  std::vector<std::uint8_t> copy;
  for (const Bytes part : latest_) copy.insert(copy.end(), part.begin(), part.end());
  latest_copy_ = std::move(copy);
  latest_ = {latest_copy_};
  latest_frame_ = {};
}

void VideoWriter::finish(std::uint64_t slots) {
  if (!latest_.empty()) fill_up_to(slots);
  file_.close();
}

void VideoWriter::fill_up_to(std::uint64_t slot) {
  for (; next_slot_ < slot && caught_signal() == 0; ++next_slot_) file_.write(latest_);
}

void VideoWriter::require_same_shape(const Frame& frame, const Origin& origin) const {
  if (frame.width != width_ || frame.height != height_) {
    throw std::runtime_error{fmt::format(
        "{}: the size changes from {}x{} to {}x{}, which raw video and y4m cannot hold; write "
        "images (-o frame%05d.png), or go on in a second file with --skip {}",
        origin.describe(), width_, height_, frame.width, frame.height, origin.number)};
  }
  if (const std::string layout = describe_layout(frame); layout != layout_) {
    throw std::runtime_error{
        fmt::format("{}: the video changes from {} to {}, which raw video and y4m cannot hold; "
                    "-p yuv420p --output-range full makes all frames alike",
                    origin.describe(), layout_, layout)};
  }
}

std::string describe_sampling(std::span<const Subsampling> planes, ColorSpace space) {
  if (planes.size() == 1) return "grey";
  const auto [across, down] = planes.back();
  std::string text;
  if (planes[0] == Subsampling{} && planes[1] == planes.back() && 4 % across == 0 && down <= 2) {
    text = fmt::format("4:{}:{}", 4 / across, down == 1 ? 4 / across : 0);
  } else {
    for (const Subsampling& plane : planes)
      text += fmt::format("{}{}x{}", text.empty() ? "" : ",", plane.horizontal, plane.vertical);
  }
  return space == ColorSpace::rgb ? text + " RGB" : text;
}

std::string describe_sampling(const Frame& frame) {
  std::array<Subsampling, max_planes> planes{};
  for (std::size_t index = 0; index < frame.plane_count; ++index)
    planes.at(index) = frame.planes.at(index).subsampling;
  return describe_sampling(std::span{planes}.first(frame.plane_count),
                           frame.format == PixelFormat::yuv ? frame.color_space
                                                            : ColorSpace::ycbcr);
}

std::unique_ptr<Writer> make_raw_writer(const Target& target) {
  return std::make_unique<VideoWriter>(target);
}

} // namespace mjpegcl::cli
