#include "picture/checks.hpp"

#include "picture/framing.hpp"

#include <bit>
#include <cmath>

namespace mjpegcl {
namespace picture {
namespace {

template <typename Enum>
bool is_known(Enum value, Enum last) {
  return value >= Enum{} && value <= last;
}

} // namespace

void check_output(const Output& output) {
  require(is_known(output.format, PixelFormat::rgb_planar), "the pixel format is unknown");
  require(is_known(output.memory, Memory::cuda), "the kind of memory is unknown");
  require(output.scale > 0 && output.scale <= jpeg::block_side &&
              std::has_single_bit(static_cast<unsigned>(output.scale)),
          "the scale must be 1, 2, 4 or 8");
  const Rect crop = output.crop.value_or(Rect{0, 0, 1, 1});
  require(crop.x >= 0 && crop.y >= 0 && crop.width > 0 && crop.height > 0,
          "the crop must have a size, and a corner that is not negative");
  require(output.size.width >= 0 && output.size.height >= 0, "the size cannot be negative");
  require(is_known(output.fit, Fit::crop), "the fit is unknown");
  require(is_known(output.filter, Filter::lanczos), "the filter is unknown");
  require(is_known(output.sample_type, SampleType::float32), "the sample type is unknown");
  if (output.sample_type == SampleType::uint8) return;
  for (std::size_t channel = 0; channel < output.mean.size(); ++channel) {
    require(std::isfinite(output.mean[channel]) && std::isnormal(output.deviation[channel]),
            "each mean and deviation must be finite, and no deviation zero");
  }
}

void check_options(const Options& options) {
  check_output(default_output(options));
  require(is_known(options.matrix.value_or(ColorMatrix::bt601), ColorMatrix::bt709),
          "the colour matrix is unknown");
  const Limits& limits = options.limits;
  require(std::min({limits.max_width, limits.max_height, limits.max_scans}) > 0 &&
              limits.max_packet_bytes > 0,
          "each limit must be above zero");
  // No picture can bring a side that is given back within the limits.
  const Size least{std::max(options.size.width, 1), std::max(options.size.height, 1)};
  frame_output({1, 1}, {}, {}, {.size = least}, limits);
}

} // namespace picture

Output default_output(const Options& options) {
  return {.format = options.format,
          .memory = options.memory,
          .range = options.output_range,
          .scale = options.scale,
          .upright = options.upright,
          .crop = options.crop,
          .size = options.size,
          .fit = options.fit,
          .filter = options.filter};
}

} // namespace mjpegcl
