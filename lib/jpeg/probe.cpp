#include <mjpegcl/probe.hpp>

#include "jpeg/header.hpp"

namespace mjpegcl {

FrameInfo probe(Bytes jpeg, const Limits& limits) {
  const jpeg::Header header = jpeg::parse_header(jpeg, limits);
  FrameInfo info{.width = header.width,
                 .height = header.height,
                 .color_space = header.color_space,
                 .component_count = header.component_count,
                 .restart_interval = header.restart_interval,
                 .range = header.range,
                 .aspect_width = header.aspect_width,
                 .aspect_height = header.aspect_height,
                 .process = std::string{header.process},
                 .libjpeg_reason = std::string{header.libjpeg_reason}};
  std::ranges::transform(header.components(), info.sampling.begin(), &jpeg::Component::sampling);
  return info;
}

} // namespace mjpegcl
