#include <mjpegcl/reference.hpp>

#include "fallback/decode.hpp"
#include "picture/checks.hpp"
#include "picture/framing.hpp"
#include "picture/status.hpp"
#include "picture/storage.hpp"

namespace mjpegcl {

ReferenceDecoder::ReferenceDecoder(Options options) : options_{std::move(options)} {
  picture::check_options(options_);
}

Frame ReferenceDecoder::decode(const Packet& packet) {
  Frame frame;
  try {
    picture::FramePlan plan;
    plan.read(packet, options_, frame);
    plan.choose_steps(frame);
    storage_.resize(frame.output_count());
    picture::for_each_live_output(frame, [&](Frame& output, std::size_t number) {
      picture::allocate_on_heap(output, storage_[number]);
    });
    picture::TapsCache taps;
    const jpeg::Damage damage = fallback::decode(plan, options_.limits, taps, nullptr, frame);
    picture::set_status(frame, damage, plan.lacks_field);
  } catch (const std::exception& error) {
    picture::fail_frame(frame, error);
  }
  return frame;
}

} // namespace mjpegcl
