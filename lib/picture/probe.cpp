#include <mjpegcl/probe.hpp>

#include "picture/checks.hpp"
#include "picture/framing.hpp"
#include "picture/geometry.hpp"

namespace mjpegcl {

FrameInfo probe(Bytes jpeg, const Limits& limits) {
  return probe_packet({.data = jpeg}, limits);
}

FrameInfo probe_packet(const Packet& packet, const Limits& limits) {
  const jpeg::Header header = jpeg::parse_header(packet.data, limits);
  FrameInfo info{.width = header.width,
                 .height = header.height,
                 .color_space = header.color_space,
                 .component_count = header.component_count,
                 .restart_interval = header.restart_interval,
                 .range = header.range,
                 .aspect_width = header.aspect_width,
                 .aspect_height = header.aspect_height,
                 .process = std::string{header.process},
                 .libjpeg_reason = std::string{header.libjpeg_reason},
                 .orientation = picture::orientation_of(header, packet),
                 .field_count = packet.field_order == FieldOrder::progressive ? 1 : 2,
                 .hidden_rows = packet.hidden_rows};
  std::ranges::transform(header.components(), info.sampling.begin(), &jpeg::Component::sampling);
  return info;
}

Size output_size(const FrameInfo& info, const Output& output, const Limits& limits) {
  picture::check_output(output);
  if (std::min(info.width, info.height) < 1 || std::max(info.width, info.height) > jpeg::max_side ||
      info.field_count < 1 || info.field_count > 2) {
    throw Error{ErrorCode::invalid_argument, "no frame has this size or number of fields"};
  }
  const Rect visible = picture::visible_part({info.width, info.height}, info.field_count,
                                             info.hidden_rows, output.scale);
  const picture::Turn turn =
      picture::turn_for(output.upright ? info.orientation : Orientation::none);
  return picture::frame_output({visible.width, visible.height}, turn, {}, output, limits).size;
}

} // namespace mjpegcl
