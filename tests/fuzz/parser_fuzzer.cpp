// Any bytes either give a header whose parts lie inside the packet, or an Error.
#include "picture/geometry.hpp"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace mjpegcl;
  const Packet packet{.data = {data, size}, .field_order = static_cast<FieldOrder>(size % 3)};
  const Options options{.format = static_cast<PixelFormat>(size % 8), .scale = 1 << size / 8 % 4};
  try {
    Frame frame;
    const picture::FramePlan plan = picture::plan_frame(packet, options, frame);
    for (const jpeg::Header& header : std::span{plan.fields}.first(plan.field_count)) {
      if (header.scan.data() + header.scan.size() > data + size || frame.width <= 0 ||
          frame.height <= 0) {
        std::abort();
      }
    }
  } catch (const Error& error) {
    if (error.code() == ErrorCode::none) std::abort();
  }
  return 0;
}
