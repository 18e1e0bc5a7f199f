#include "picture/framing.hpp"

#include <fmt/core.h>

#include <cmath>

namespace mjpegcl::picture {
namespace {

/// The side that gives `other_side` the aspect `numerator` to `denominator`. Halves round to even,
/// as in Pillow's ImageOps.
double side_for(int other_side, int numerator, int denominator) {
  return std::max(std::nearbyint(1.0 * numerator / denominator * other_side), 1.0);
}

Rect checked_crop(Size picture, Subsampling grid, const Output& output) {
  if (!output.crop) return {0, 0, picture.width, picture.height};
  const auto [x, y, width, height] = *output.crop;
  if (width > picture.width - x || height > picture.height - y) {
    throw Error{ErrorCode::invalid_argument,
                fmt::format("the crop of {}x{} at {},{} leaves the picture of {}x{}", width, height,
                            x, y, picture.width, picture.height)};
  }
  if (x % grid.horizontal != 0 || y % grid.vertical != 0) {
    throw Error{ErrorCode::invalid_argument,
                fmt::format("the crop's corner must be at multiples of {},{} for {} from this "
                            "frame, since its chroma is subsampled",
                            grid.horizontal, grid.vertical, name(output.format))};
  }
  return *output.crop;
}

Size checked_size(Size picture, Size wanted, const Limits& limits) {
  if (wanted == Size{}) return picture;
  const double width =
      wanted.width > 0 ? wanted.width : side_for(wanted.height, picture.width, picture.height);
  const double height =
      wanted.height > 0 ? wanted.height : side_for(wanted.width, picture.height, picture.width);
  const int max_width = std::min(limits.max_width, jpeg::max_side);
  const int max_height = std::min(limits.max_height, jpeg::max_side);
  if (width > max_width || height > max_height) {
    throw Error{ErrorCode::limit_exceeded,
                fmt::format("an output of {:.0f}x{:.0f} pixels is past the limit of {}x{}", width,
                            height, max_width, max_height)};
  }
  return {static_cast<int>(width), static_cast<int>(height)};
}

/// The largest rectangle in the middle of `outer` that has the aspect of `shape`.
Rect centered_in(const Rect& outer, Size shape, Subsampling grid) {
  Rect inner = outer;
  if (std::int64_t{shape.width} * outer.height > std::int64_t{outer.width} * shape.height) {
    inner.height = static_cast<int>(side_for(outer.width, shape.height, shape.width));
  } else {
    inner.width = static_cast<int>(side_for(outer.height, shape.width, shape.height));
  }
  const auto margin = [](int spare, int step) {
    return static_cast<int>(std::nearbyint(spare / 2.0)) / step * step;
  };
  inner.x += margin(outer.width - inner.width, grid.horizontal);
  inner.y += margin(outer.height - inner.height, grid.vertical);
  return inner;
}

} // namespace

Framing frame_output(Size stored, Turn turn, Subsampling grid, const Output& output,
                     const Limits& limits) {
  const Rect crop = checked_crop(turn.upright(stored), grid, output);
  const Size cropped{crop.width, crop.height};
  const Size size = checked_size(cropped, output.size, limits);
  Framing framing{turn, crop, size, {0, 0, size.width, size.height}};
  if (output.size.width == 0 || output.size.height == 0) return framing;
  if (output.fit == Fit::pad) framing.picture = centered_in(framing.picture, cropped, grid);
  if (output.fit == Fit::crop) framing.crop = centered_in(crop, size, grid);
  return framing;
}

} // namespace mjpegcl::picture
