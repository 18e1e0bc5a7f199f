#include "picture/geometry.hpp"

#include "layout.h"
#include "picture/format.hpp"

namespace mjpegcl::picture {
namespace {

using jpeg::block_side;
using jpeg::divide_up;
using jpeg::round_up;

ComponentPlane measure(const jpeg::Header& header, SamplingFactors sampling, int scale) {
  const int luma_size = block_side / scale;
  ComponentPlane plane{.block_size = luma_size,
                       .subsampling = {header.max_sampling.horizontal / sampling.horizontal,
                                       header.max_sampling.vertical / sampling.vertical}};
  // When it scales, libjpeg-turbo takes a larger IDCT in place of upsampling where it can.
  auto& [across, down] = plane.subsampling;
  while (plane.block_size < block_side && across % 2 == 0 && down % 2 == 0) {
    plane.block_size *= 2;
    across /= 2;
    down /= 2;
  }
  plane.width = divide_up(header.width, scale * across);
  plane.height = divide_up(header.height, scale * down);
  plane.pitch =
      round_up(header.mcu_columns() * sampling.horizontal * plane.block_size, layout::STRIP_PIXELS);
  plane.padded_rows = header.mcu_rows() * sampling.vertical * plane.block_size;
  plane.smooth =
      luma_size > 1 && down <= 2 && (across == 2 ? plane.width > 2 : across == 1 && down == 2);
  return plane;
}

} // namespace

Subsampling Geometry::subsampling(PixelFormat format, std::size_t plane) const {
  if (format == PixelFormat::yuv) return components[plane].subsampling;
  return is_420(format) && plane > 0 ? Subsampling{2, 2} : Subsampling{1, 1};
}

Geometry measure(const jpeg::Header& header, int scale) {
  Geometry geometry{scale, divide_up(header.width, scale), divide_up(header.height, scale),
                    header.component_count};
  for (std::size_t index = 0; index < header.component_count; ++index) {
    geometry.components[index] = measure(header, header.components()[index].sampling, scale);
  }
  return geometry;
}

Rect visible_part(Size field, int field_count, int hidden_rows, int scale) {
  const int hidden = hidden_rows / scale;
  const int rows = divide_up(field.height, scale) * field_count;
  if (hidden < 0 || hidden >= rows) {
    throw Error{ErrorCode::invalid_argument, "the packet hides more rows than the frame has"};
  }
  return {0, hidden, divide_up(field.width, scale), rows - hidden};
}

Rect bounding_rect(const Rect& one, const Rect& other) {
  const int left = std::min(one.x, other.x);
  const int top = std::min(one.y, other.y);
  return {left, top, std::max(one.x + one.width, other.x + other.width) - left,
          std::max(one.y + one.height, other.y + other.height) - top};
}

} // namespace mjpegcl::picture
