#include "picture/frame_plan.hpp"

#include "layout.h"
#include "picture/checks.hpp"
#include "picture/conversion.hpp"
#include "picture/format.hpp"
#include "picture/status.hpp"
#include "picture/storage.hpp"

#include <numeric>
#include <utility>

namespace mjpegcl::picture {
namespace {

using jpeg::divide_up;
using PlannedOutput = FramePlan::PlannedOutput;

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

/// Gives the frame an entry for each output, with all that is known before the packet is parsed.
void list_outputs(FramePlan& plan, const Packet& packet, const Options& options, Frame& frame) {
  plan.outputs.clear();
  for (const Output& output : packet.outputs) plan.outputs.emplace_back().request = output;
  if (packet.outputs.empty()) {
    plan.outputs.emplace_back().request = default_output(options);
    plan.outputs[0].request.destination = packet.destination;
  }
  frame.further_outputs.resize(plan.outputs.size() - 1);
  for (std::size_t number = 0; number < plan.outputs.size(); ++number) {
    Frame& output = frame.output(number);
    output.lost_frames = packet.loss ? packet.loss->frames : 0;
    output.index = frame.index;
    output.timestamp = packet.timestamp;
    output.tag = packet.tag;
    output.stream = packet.stream;
    output.format = plan.outputs[number].request.format;
    output.sample_type = plan.outputs[number].request.sample_type;
    output.field_order = packet.field_order;
  }
}

std::size_t find_or_add_geometry(FramePlan& plan, int scale) {
  const auto found = std::ranges::find(plan.geometries, scale, &Geometry::scale);
  if (found != plan.geometries.end()) return found - plan.geometries.begin();
  plan.geometries.push_back(measure(plan.fields[0], scale));
  return plan.geometries.size() - 1;
}

/// The samples of a plane that cover a rectangle of pixels.
Rect in_samples(const Rect& pixels, Subsampling subsampling) {
  if (subsampling == Subsampling{}) return pixels;
  const auto [across, down] = subsampling;
  return {pixels.x / across, pixels.y / down, divide_up(pixels.width, across),
          divide_up(pixels.height, down)};
}

Subsampling turned(Subsampling stored, Turn turn) {
  return turn.transposes ? Subsampling{stored.vertical, stored.horizontal} : stored;
}

/// The smallest step, in pixels of the turned picture, that is whole samples in every plane.
Subsampling common_grid(const Geometry& geometry, PixelFormat format, Turn turn) {
  Subsampling grid;
  for (std::size_t plane = 0;
       !is_rgb(format) && plane < plane_count(format, geometry.component_count); ++plane) {
    const auto [across, down] = geometry.subsampling(format, plane);
    grid = {std::lcm(grid.horizontal, across), std::lcm(grid.vertical, down)};
  }
  return turned(grid, turn);
}

bool needs_resize(const Output& output, const Framing& framing) {
  const Rect whole{0, 0, framing.crop.width, framing.crop.height};
  return framing.turn != Turn{} || output.mirror || framing.picture != whole ||
         framing.size != Size{whole.width, whole.height} ||
         output.sample_type != SampleType::uint8 || output.format == PixelFormat::rgb_planar;
}

bool holds_rgb(const Frame& output) {
  return is_rgb(output.format) ||
         (output.format == PixelFormat::yuv && output.color_space == ColorSpace::rgb);
}

void describe_planes(Frame& output, const Geometry& geometry, const Framing& framing) {
  output.width = framing.size.width;
  output.height = framing.size.height;
  output.plane_count = plane_count(output.format, geometry.component_count);
  for (std::size_t index = 0; index < output.plane_count; ++index) {
    const Subsampling subsampling =
        turned(geometry.subsampling(output.format, index), framing.turn);
    const Rect samples = in_samples({0, 0, output.width, output.height}, subsampling);
    output.planes[index] = {.row_bytes = static_cast<std::size_t>(samples.width) *
                                         channel_count(output.format, index) *
                                         sample_bytes(output.sample_type),
                            .width = samples.width,
                            .height = samples.height,
                            .subsampling = subsampling};
  }
}

Resize plan_resize(const PlannedOutput& planned, const Frame& output, std::size_t plane) {
  const Framing& framing = planned.framing;
  const Output& request = planned.request;
  const Plane& target = output.planes[plane];
  const Rect crop = in_samples(framing.crop, target.subsampling);
  const Rect picture = in_samples(framing.picture, target.subsampling);
  Resize resize{
      .plane = plane,
      .channels = channel_count(planned.needs.format, plane),
      .source = planned.needs.rects[plane],
      .transposes = framing.turn.transposes,
      .across = {crop.width, picture.width, request.filter, framing.turn.flips_x, request.mirror},
      .down = {crop.height, picture.height, request.filter, framing.turn.flips_y, false},
      .left = request.mirror ? target.width - picture.x - picture.width : picture.x,
      .top = picture.y};
  if (request.fit == Fit::pad) {
    const auto color = holds_rgb(output)
                           ? request.pad_color
                           : rgb_to_ycbcr(request.pad_color, output.matrix, output.range);
    std::copy_n(color.begin() + plane, resize.channels, resize.padding.begin());
  }
  return resize;
}

void plan_output(FramePlan& plan, PlannedOutput& planned, const Packet& packet,
                 const Limits& limits, Frame& output) {
  const Output& request = planned.request;
  check_output(request);
  const jpeg::Header& header = plan.fields[0];
  const Rect visible =
      visible_part({header.width, header.height}, static_cast<int>(plan.field_count),
                   packet.hidden_rows, request.scale);
  const std::size_t geometry_number = find_or_add_geometry(plan, request.scale);
  const Geometry& geometry = plan.geometries[geometry_number];
  const Turn turn =
      request.upright ? turn_for(std::exchange(output.orientation, Orientation::none)) : Turn{};
  const Framing& framing = planned.framing =
      frame_output({visible.width, visible.height}, turn,
                   common_grid(geometry, request.format, turn), request, limits);
  output.range = holds_rgb(output) ? Range::full : request.range.value_or(plan.input_range);
  describe_planes(output, geometry, framing);

  // Every RGB format is resized from rgb24, so that they can all share one rendering.
  planned.is_resized = needs_resize(request, framing);
  const PixelFormat format =
      planned.is_resized && is_rgb(request.format) ? PixelFormat::rgb24 : request.format;
  planned.needs = {geometry_number, format, output.range,
                   plane_count(format, geometry.component_count)};
  for (std::size_t plane = 0; plane < planned.needs.plane_count; ++plane) {
    const Rect whole = in_samples(visible, geometry.subsampling(format, plane));
    Rect& rect = planned.needs.rects[plane];
    rect = turn.stored(in_samples(framing.crop, output.planes[plane].subsampling),
                       {whole.width, whole.height});
    rect.y += whole.y;
  }
}

/// Grows the rendering until it holds what `needs` describes.
void enclose(Rendering& rendering, const Rendering& needs) {
  std::ranges::transform(rendering.rects, needs.rects, rendering.rects.begin(), bounding_rect);
}

/// Whether a resize can read the rendering. An intermediate can grow to suit it. A destination is
/// never read, since the caller may be using it for other frames too.
bool can_serve(const FramePlan& plan, const Rendering& rendering, const Rendering& needs) {
  if (rendering.geometry != needs.geometry || rendering.format != needs.format ||
      rendering.range != needs.range) {
    return false;
  }
  if (!rendering.output) return true;
  Rendering grown = rendering;
  enclose(grown, needs);
  return grown.rects == rendering.rects && !plan.outputs[*rendering.output].request.destination;
}

std::size_t find_or_add_source(FramePlan& plan, const Rendering& needs) {
  const auto found = std::ranges::find_if(
      plan.renderings, [&](const Rendering& known) { return can_serve(plan, known, needs); });
  if (found == plan.renderings.end()) {
    plan.renderings.push_back(needs);
    return plan.renderings.size() - 1;
  }
  enclose(*found, needs);
  return found - plan.renderings.begin();
}

/// Widens an intermediate to whole strips, which the kernels store fastest, and gives it room.
void lay_out_intermediate(FramePlan& plan, Rendering& rendering) {
  const Geometry& geometry = plan.geometries[rendering.geometry];
  for (std::size_t index = 0; index < rendering.plane_count; ++index) {
    Rect& rect = rendering.rects[index];
    const int plane_width =
        divide_up(geometry.width, geometry.subsampling(rendering.format, index).horizontal);
    const int right =
        std::min(jpeg::round_up(rect.x + rect.width, layout::STRIP_PIXELS), plane_width);
    rect.x -= rect.x % layout::STRIP_PIXELS;
    rect.width = right - rect.x;
    Plane plane{.row_bytes =
                    static_cast<std::size_t>(rect.width) * channel_count(rendering.format, index),
                .height = rect.height};
    plan.intermediate_bytes =
        lay_out_planes({&plane, 1}, plan.intermediate_bytes, plane_alignment) +
        layout::RESIZE_OVERREAD_BYTES;
    rendering.offsets[index] = plane.offset;
    rendering.pitches[index] = plane.pitch;
  }
}

} // namespace

void FramePlan::read(const Packet& packet, const Options& options, Frame& frame) {
  list_outputs(*this, packet, options, frame);
  if (packet.loss) throw Error{ErrorCode::frames_lost, packet.loss->cause};
  if (packet.destination && !packet.outputs.empty()) {
    throw Error{ErrorCode::invalid_argument,
                "a packet that lists outputs must name its destinations in those"};
  }

  field_count = 1;
  field_order = packet.field_order;
  lacks_field = false;
  geometries.clear();
  const jpeg::Header& header = fields[0] = jpeg::parse_header(packet.data, options.limits);
  if (field_order != FieldOrder::progressive) read_second_field(*this, options.limits);
  const bool rgb_coded = header.color_space == ColorSpace::rgb;
  input_range = rgb_coded ? Range::full : options.input_range.value_or(header.range);
  matrix = rgb_coded ? ColorMatrix::bt601 : options.matrix.value_or(packet.matrix);
  const Orientation orientation = orientation_of(header, packet);

  for (std::size_t number = 0; number < outputs.size(); ++number) {
    Frame& output = frame.output(number);
    output.color_space = header.color_space;
    output.matrix = matrix;
    output.orientation = orientation;
    try {
      plan_output(*this, outputs[number], packet, options.limits, output);
    } catch (const Error& error) {
      fail_output(output, error);
    }
  }
}

void FramePlan::choose_steps(const Frame& frame) {
  renderings.clear();
  resizes.clear();
  intermediate_bytes = 0;
  // The outputs that need no resize come first, since the others may be able to read them.
  for (std::size_t number = 0; number < outputs.size(); ++number) {
    if (!has_pixels(frame.output(number)) || outputs[number].is_resized) continue;
    renderings.emplace_back(outputs[number].needs).output = number;
  }
  for (std::size_t number = 0; number < outputs.size(); ++number) {
    const PlannedOutput& planned = outputs[number];
    if (!has_pixels(frame.output(number)) || !planned.is_resized) continue;
    const std::size_t source = find_or_add_source(*this, planned.needs);
    for (std::size_t plane = 0; plane < planned.needs.plane_count; ++plane) {
      Resize& resize = resizes.emplace_back(plan_resize(planned, frame.output(number), plane));
      resize.output = number;
      resize.rendering = source;
    }
  }
  for (Rendering& rendering : renderings) {
    if (!rendering.output) lay_out_intermediate(*this, rendering);
  }
}

FieldPart FramePlan::field_part(const Rect& woven, std::size_t field) const {
  if (field_count == 1) return {woven};
  const int parity = (field == 0) == (field_order == FieldOrder::top_first) ? 0 : 1;
  const int first = divide_up(woven.y - parity, 2);
  const int end = divide_up(woven.y + woven.height - parity, 2);
  return {{woven.x, first, woven.width, end - first}, 2 * first + parity - woven.y};
}

Rect FramePlan::source_in_rendering(const Resize& resize) const {
  const Rect& held = renderings[resize.rendering].rects[resize.plane];
  const auto [x, y, width, height] = resize.source;
  return {x - held.x, y - held.y, width, height};
}

} // namespace mjpegcl::picture
