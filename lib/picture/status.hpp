// The status of a frame and of each of its outputs.
#pragma once

#include "jpeg/damage.hpp"

#include <mjpegcl/frame.hpp>

namespace mjpegcl::picture {

/// Whether an output has been planned and has not failed. Its pixels may still be to come.
inline bool has_pixels(const Frame& output) {
  return output.plane_count > 0;
}

/// Calls visit(output, number) for each output of the frame that has pixels.
template <typename AnyFrame, typename Visit>
void for_each_live_output(AnyFrame& frame, Visit visit) {
  for (std::size_t number = 0; number < frame.output_count(); ++number) {
    if (has_pixels(frame.output(number))) visit(frame.output(number), number);
  }
}

/// Leaves one output with no pixels, and the error as its reason.
void fail_output(Frame& output, const std::exception& error);
/// Does so for each output that has not failed already.
void fail_frame(Frame& frame, const std::exception& error);

/// Sets the status and reason of each output that has got its pixels.
void set_status(Frame& frame, jpeg::Damage damage, bool lacks_field);

} // namespace mjpegcl::picture
