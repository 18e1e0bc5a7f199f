// Any bytes either give a plan whose parts lie inside the packet and the picture, or an Error.
#include "picture/frame_plan.hpp"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace mjpegcl;
  const Output whole{.format = static_cast<PixelFormat>(size % 9), .scale = 1 << size / 9 % 4};
  const Output tile{.format = whole.format,
                    .upright = true,
                    .size = {64, 48},
                    .fit = static_cast<Fit>(size / 36 % 3)};
  const Packet packet{.data = {data, size},
                      .field_order = static_cast<FieldOrder>(size / 108 % 3),
                      .outputs = {whole, tile}};
  try {
    Frame frame;
    picture::FramePlan plan;
    plan.read(packet, {}, frame);
    plan.choose_steps(frame);
    for (const jpeg::Header& header : plan.headers()) {
      if (header.scan.data() + header.scan.size() > data + size) std::abort();
    }
    if (frame.width <= 0 || frame.height <= 0) std::abort();
    for (const picture::Resize& resize : plan.resizes) {
      const Rect source = plan.source_in_rendering(resize);
      if (std::min({source.x, source.y, source.width - 1, source.height - 1}) < 0) std::abort();
    }
  } catch (const Error& error) {
    if (error.code() == ErrorCode::none) std::abort();
  }
  return 0;
}
