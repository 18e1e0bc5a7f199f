#include <mjpegcl/reference.hpp>

#include "picture/storage.hpp"
#include "reference/render.hpp"

namespace mjpegcl {

ReferenceDecoder::ReferenceDecoder(Options options) : options_{std::move(options)} {
  picture::check_options(options_);
}

Frame ReferenceDecoder::decode(const Packet& packet) {
  Frame frame;
  try {
    const picture::FramePlan plan = picture::plan_frame(packet, options_, frame);
    picture::allocate_on_heap(frame, storage_);
    jpeg::Damage damage = jpeg::Damage::none;
    for (std::size_t field = 0; field < plan.field_count; ++field) {
      damage = std::max(damage, reference::render(plan, field, options_, frame));
    }
    reference::set_status(frame, plan, damage);
  } catch (const std::exception& error) {
    picture::fail(frame, error);
  }
  return frame;
}

} // namespace mjpegcl
