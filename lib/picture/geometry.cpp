#include "picture/geometry.hpp"

#include "layout.h"

#include <fmt/core.h>

#include <bit>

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

void read_second_field(FramePlan& plan, const Limits& limits) {
  plan.field_count = 2;
  jpeg::Header& first = plan.fields[0];
  const Bytes second = jpeg::next_jpeg(first);
  first.jpeg = first.jpeg.first(first.jpeg.size() - second.size());
  first.scan = first.scan.first(first.scan.size() - second.size());
  try {
    plan.fields[1] = jpeg::parse_header(second, limits);
    plan.lacks_field = !plan.fields[1].same_shape(plan.fields[0]);
  } catch (const Error&) {
    plan.lacks_field = true;
  }
  if (plan.lacks_field) plan.fields[1] = plan.fields[0];
}

/// The part of the woven picture that is wanted.
Rect visible_part(const FramePlan& plan, const Packet& packet, const Options& options) {
  const int hidden = packet.hidden_rows / options.scale;
  const int rows = plan.geometry.height * static_cast<int>(plan.field_count);
  if (hidden < 0 || hidden >= rows) {
    throw Error{ErrorCode::invalid_argument, "the packet hides more rows than the frame has"};
  }
  const Rect whole{0, hidden, plan.geometry.width, rows - hidden};
  if (!options.crop) return whole;

  const auto [x, y, width, height] = *options.crop;
  if (width > whole.width - x || height > whole.height - y) {
    throw Error{ErrorCode::invalid_argument,
                fmt::format("the crop of {}x{} at {},{} leaves the picture of {}x{}", width, height,
                            x, y, whole.width, whole.height)};
  }
  return {x, y + hidden, width, height};
}

Subsampling plane_subsampling(PixelFormat format, const Geometry& geometry, std::size_t plane) {
  if (format == PixelFormat::yuv) return geometry.components[plane].subsampling;
  return plane == 0 ? Subsampling{1, 1} : Subsampling{2, 2};
}

/// The rows of `woven` that have this parity.
Window field_window(const Rect& woven, int parity) {
  const int first = divide_up(woven.y - parity, 2);
  const int end = divide_up(woven.y + woven.height - parity, 2);
  return {{woven.x, first, woven.width, end - first}, 2 * first + parity - woven.y};
}

} // namespace

Geometry measure(const jpeg::Header& header, int scale) {
  Geometry geometry{divide_up(header.width, scale), divide_up(header.height, scale),
                    header.component_count};
  for (std::size_t index = 0; index < header.component_count; ++index) {
    geometry.components[index] = measure(header, header.components()[index].sampling, scale);
  }
  return geometry;
}

void check_options(const Options& options) {
  const auto require = [](bool condition, const char* otherwise) {
    if (!condition) throw Error{ErrorCode::invalid_argument, otherwise};
  };
  require(options.format >= PixelFormat::rgb24 && options.format <= PixelFormat::yuv420p,
          "the pixel format is unknown");
  require(options.scale <= block_side &&
              std::has_single_bit(static_cast<unsigned>(options.scale)) && options.scale > 0,
          "the scale must be 1, 2, 4 or 8");
  const Rect crop = options.crop.value_or(Rect{0, 0, 1, 1});
  require(crop.x >= 0 && crop.y >= 0 && crop.width > 0 && crop.height > 0,
          "the crop must have a size, and a corner that is not negative");
  const Limits& limits = options.limits;
  require(std::min({limits.max_width, limits.max_height, limits.max_scans}) > 0 &&
              limits.max_packet_bytes > 0,
          "each limit must be above zero");
}

FramePlan plan_frame(const Packet& packet, const Options& options, Frame& frame) {
  frame.timestamp = packet.timestamp;
  frame.tag = packet.tag;
  frame.stream = packet.stream;
  frame.format = options.format;
  frame.field_order = packet.field_order;
  if (packet.loss) {
    frame.lost_frames = packet.loss->frames;
    throw Error{ErrorCode::frames_lost, packet.loss->cause};
  }

  FramePlan plan;
  const jpeg::Header& header = plan.fields[0] = jpeg::parse_header(packet.data, options.limits);
  if (packet.field_order != FieldOrder::progressive) read_second_field(plan, options.limits);
  plan.geometry = measure(header, options.scale);
  const bool rgb_coded = header.color_space == ColorSpace::rgb;
  plan.input_range = rgb_coded ? Range::full : options.input_range.value_or(header.range);

  const Rect part = visible_part(plan, packet, options);
  frame.width = part.width;
  frame.height = part.height;
  frame.color_space = header.color_space;
  const bool is_rgb =
      is_packed_rgb(options.format) || (rgb_coded && options.format == PixelFormat::yuv);
  frame.range = is_rgb ? Range::full : options.output_range.value_or(plan.input_range);
  frame.plane_count = plane_count(options.format, header.component_count);

  for (std::size_t index = 0; index < frame.plane_count; ++index) {
    const Subsampling subsampling = plane_subsampling(options.format, plan.geometry, index);
    const auto [across, down] = subsampling;
    if (options.crop && (options.crop->x % across != 0 || options.crop->y % down != 0)) {
      throw Error{ErrorCode::invalid_argument,
                  fmt::format("the crop's corner must be at multiples of {},{} for {} from this "
                              "frame, since its chroma is subsampled",
                              across, down, name(options.format))};
    }
    const Rect rect{part.x / across, part.y / down, divide_up(part.width, across),
                    divide_up(part.height, down)};
    frame.planes[index] = {.row_bytes = static_cast<std::size_t>(rect.width) *
                                        pixel_bytes(options.format, index),
                           .width = rect.width,
                           .height = rect.height,
                           .subsampling = subsampling};
    if (plan.field_count == 1) {
      plan.windows[0][index] = {rect};
    } else {
      const int first_parity = packet.field_order == FieldOrder::top_first ? 0 : 1;
      plan.windows[0][index] = field_window(rect, first_parity);
      plan.windows[1][index] = field_window(rect, 1 - first_parity);
    }
  }
  return plan;
}

std::size_t lay_out_planes(Frame& frame, std::size_t offset, std::size_t alignment) {
  for (Plane& plane : std::span{frame.planes}.first(frame.plane_count)) {
    plane.pitch = round_up(plane.row_bytes, 16); // The kernels store 16 bytes at a time.
    plane.offset = round_up(offset, alignment);
    offset = plane.offset + plane.pitch * plane.height;
  }
  return offset;
}

void fail(Frame& frame, const std::exception& error) {
  const auto* ours = dynamic_cast<const Error*>(&error);
  const bool no_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  frame.status = Status::failed;
  frame.error = ours != nullptr ? ours->code()
                : no_memory     ? ErrorCode::out_of_memory
                                : ErrorCode::device_failure;
  frame.reason = no_memory ? "out of memory" : error.what();
  frame.plane_count = 0;
  frame.planes = {};
  frame.storage.reset();
}

} // namespace mjpegcl::picture
