#include "output/video_writer.hpp"

#include "signals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace mjpegcl::cli {
namespace {

/// The output's size and layout are chosen from this many of the first frames.
constexpr std::size_t frames_to_choose_from = 5;

bool same_size(const Frame& one, const Frame& other) {
  return one.width == other.width && one.height == other.height;
}

} // namespace

void VideoWriter::write(Frame frame, const Origin& origin) {
  if (has_shape_) return put(std::move(frame), origin);
  first_frames_.push_back({std::move(frame), origin});
  if (can_choose_shape()) choose_shape();
}

/// A live stream's first clean frame goes out at once.
bool VideoWriter::can_choose_shape() const {
  return first_frames_.size() == frames_to_choose_from ||
         (target_.is_live && first_frames_.back().frame.status == Status::clean);
}

/// The size is the first clean frame's, or else the commonest. The layout is the commonest among
/// the frames of that size, except that colour wins over grey.
void VideoWriter::choose_shape() {
  std::vector<PendingFrame> frames = std::exchange(first_frames_, {});
  if (frames.empty()) return;
  const auto count_alike = [&](const auto& is_alike) {
    return std::ranges::count_if(frames, is_alike, &PendingFrame::frame);
  };
  const auto best_by = [&](const auto& merit) -> const PendingFrame& {
    return *std::ranges::max_element(
        frames, {}, [&](const PendingFrame& pending) { return merit(pending.frame); });
  };
  const auto size_merit = [&](const Frame& frame) -> std::ptrdiff_t {
    if (frame.status == Status::clean) return PTRDIFF_MAX;
    return count_alike([&](const Frame& other) { return same_size(frame, other); });
  };
  const Frame& sized = best_by(size_merit).frame;
  const auto& [model, origin] = best_by([&](const Frame& frame) {
    const auto alike = count_alike([&](const Frame& other) {
      return same_size(other, sized) && layout_of(frame) == layout_of(other);
    });
    return std::tuple{same_size(frame, sized), frame.status == Status::clean, frame.plane_count,
                      alike};
  });

  has_shape_ = true;
  width_ = model.width;
  height_ = model.height;
  usual_layout_ = layout_of(model);
  layout_ = choose_layout(usual_layout_);
  stream_header_ = stream_header({width_, height_}, origin.presentation, layout_);
  for (PendingFrame& pending : frames) put(std::move(pending.frame), pending.origin);
}

void VideoWriter::put(Frame frame, const Origin& origin) {
  if (frame.width != width_ || frame.height != height_) {
    // A damaged frame's wrong size is most likely part of the damage. Its slot repeats the previous
    // picture, as if the frame had failed.
    if (frame.status == Status::damaged) return;
    throw std::runtime_error{fmt::format(
        "{}: the size changes from {}x{} to {}x{}, which raw video and y4m cannot hold; write "
        "images (-o frame%05d.png), or go on in a second file with --skip {}",
        origin.describe(), width_, height_, frame.width, frame.height, origin.number)};
  }
  if (!latest_.empty()) fill_up_to(origin.slot);

  const PlanarLayout layout = layout_of(frame);
  if (layout != usual_layout_) ++alterations_.converted;
  if (layout.planes.size() > layout_.planes.size()) ++alterations_.made_grey;
  if (layout == layout_) {
    latest_frame_ = std::move(frame);
    latest_ = picture_parts(latest_frame_);
  } else {
    latest_frame_ = {};
    latest_copy_ = convert(frame, layout_);
    latest_ = {latest_copy_};
  }
  // If the first frames failed, the first good picture is repeated in their place.
  ++alterations_.pictures;
  fill_up_to(origin.slot + 1);
}

void VideoWriter::release_frames() {
  choose_shape();
  if (latest_frame_.plane_count == 0) return;
  latest_copy_ = convert(latest_frame_, layout_);
  latest_ = {latest_copy_};
  latest_frame_ = {};
}

void VideoWriter::finish(std::uint64_t slots) {
  choose_shape();
  if (!latest_.empty()) fill_up_to(slots);
  file_.close();
}

void VideoWriter::fill_up_to(std::uint64_t slot) {
  for (; next_slot_ < slot && caught_signal() == 0; ++next_slot_) {
    std::vector<Bytes> parts{as_bytes(stream_header_), as_bytes(picture_header())};
    parts.insert(parts.end(), latest_.begin(), latest_.end());
    file_.write(parts);
    stream_header_.clear();
    alterations_.slots = next_slot_ + 1;
  }
}

std::unique_ptr<Writer> make_raw_writer(const Target& target) {
  return std::make_unique<VideoWriter>(target);
}

} // namespace mjpegcl::cli
