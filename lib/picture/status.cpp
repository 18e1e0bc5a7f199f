#include "picture/status.hpp"

namespace mjpegcl::picture {

void fail_output(Frame& output, const std::exception& error) {
  const auto* ours = dynamic_cast<const Error*>(&error);
  const bool no_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  output.status = Status::failed;
  output.error = ours != nullptr ? ours->code()
                 : no_memory     ? ErrorCode::out_of_memory
                                 : ErrorCode::device_failure;
  output.reason = no_memory ? "out of memory" : error.what();
  output.plane_count = 0;
  output.planes = {};
  output.storage.reset();
}

void fail_frame(Frame& frame, const std::exception& error) {
  for (std::size_t number = 0; number < frame.output_count(); ++number) {
    Frame& output = frame.output(number);
    if (has_pixels(output) || output.error == ErrorCode::none) fail_output(output, error);
  }
}

void set_status(Frame& frame, jpeg::Damage damage, bool lacks_field) {
  for_each_live_output(frame, [&](Frame& output, std::size_t /*number*/) {
    output.status = Status::clean;
    if (damage == jpeg::Damage::none && !lacks_field) return;
    output.status = Status::damaged;
    output.error = ErrorCode::invalid_data;
    output.reason = damage != jpeg::Damage::none ? describe(damage) : "the second field is missing";
  });
}

} // namespace mjpegcl::picture
