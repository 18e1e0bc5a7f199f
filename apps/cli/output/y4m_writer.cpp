#include "output/video_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace mjpegcl::cli {
namespace {

/// Unset if y4m has no name for the frame's planes. JPEG centres its chroma: hence "420jpeg".
std::optional<std::string_view> chroma_tag(const Frame& frame) {
  static const std::map<std::string, std::string_view> tags{
      {"grey", "mono"}, {"4:2:0", "420jpeg"}, {"4:2:2", "422"}, {"4:1:1", "411"}, {"4:4:4", "444"}};
  const auto found = tags.find(describe_sampling(frame));
  return found == tags.end() ? std::nullopt : std::optional{found->second};
}

/// Repeats samples, which keeps each of them as it was decoded.
void enlarge(const Plane& plane, int width, int height, std::uint8_t* out) {
  const auto [across, down] = plane.subsampling;
  for (int y = 0; y < height; ++y, out += width) {
    const std::uint8_t* row = plane.row(y / down).data();
    if (across == 1) {
      std::copy_n(row, width, out);
      continue;
    }
    for (int phase = 0; phase < across; ++phase) {
      for (int x = phase, sample = 0; x < width; x += across) out[x] = row[sample++];
    }
  }
}

/// BT.601, in place, on three planes of `size` samples.
void rgb_to_ycbcr(std::uint8_t* planes, std::size_t size, Range range) {
  const bool is_full = range == Range::full;
  const float black = is_full ? 0 : 16;
  const float luma_gain = is_full ? 1 : 219.0F / 255;
  const float chroma_gain = is_full ? 1 : 224.0F / 255;
  constexpr float to_round = 0.499F; // Not a half, or pure blue and red would reach 256.
  for (std::size_t at = 0; at < size; ++at) {
    const float red = planes[at];
    const float blue = planes[at + 2 * size];
    const float luma = 0.299F * red + 0.587F * planes[at + size] + 0.114F * blue;
    planes[at] = black + to_round + luma_gain * luma;
    planes[at + size] = 128 + to_round + chroma_gain / 1.772F * (blue - luma);
    planes[at + 2 * size] = 128 + to_round + chroma_gain / 1.402F * (red - luma);
  }
}

class Y4mWriter final : public VideoWriter {
public:
  explicit Y4mWriter(const Target& target) : VideoWriter{target}, target_{target} {}

private:
  /// The decoder leaves RGB planes at full range, whatever it is asked for.
  [[nodiscard]] Range range_of(const Frame& frame) const {
    return target_.range.value_or(frame.range);
  }

  [[nodiscard]] std::string stream_header(const Frame& frame) const override {
    const FieldOrder order =
        frame.field_order != FieldOrder::progressive ? frame.field_order : target_.field_order;
    const char interlacing = order == FieldOrder::progressive ? 'p'
                             : order == FieldOrder::top_first ? 't'
                                                              : 'b';
    const Ratio aspect = target_.pixel_aspect.value_or(Ratio{0, 0}); // y4m's "unknown".
    return fmt::format("YUV4MPEG2 W{} H{} F{}:{} I{} A{}:{} C{} XCOLORRANGE={}\n", frame.width,
                       frame.height, target_.frame_rate.first, target_.frame_rate.second,
                       interlacing, aspect.numerator, aspect.denominator,
                       chroma_tag(frame).value_or("444"),
                       range_of(frame) == Range::full ? "FULL" : "LIMITED");
  }

  std::vector<Bytes> lay_out(const Frame& frame) override {
    std::vector<Bytes> parts =
        chroma_tag(frame) ? picture_parts(frame) : std::vector{as_444(frame)};
    parts.insert(parts.begin(), as_bytes("FRAME\n"));
    return parts;
  }

  Bytes as_444(const Frame& frame) {
    const std::size_t size = static_cast<std::size_t>(frame.width) * frame.height;
    converted_.resize(max_planes * size);
    for (std::size_t index = 0; index < max_planes; ++index)
      enlarge(frame.planes.at(index), frame.width, frame.height, &converted_[index * size]);
    if (frame.color_space == ColorSpace::rgb)
      rgb_to_ycbcr(converted_.data(), size, range_of(frame));
    return converted_;
  }

  const Target& target_;
  std::vector<std::uint8_t> converted_;
};

} // namespace

std::unique_ptr<Writer> make_y4m_writer(const Target& target) {
  return std::make_unique<Y4mWriter>(target);
}

} // namespace mjpegcl::cli
