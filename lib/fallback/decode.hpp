// The libjpeg route: all outputs of a frame, on the calling thread.
#pragma once

#include "jpeg/damage.hpp"
#include "picture/frame_plan.hpp"

namespace mjpegcl::fallback {

/// Writes the outputs of a planned frame, which must all be in host memory. Returns what
/// libjpeg-turbo warned of in each field. Throws Error where it gives up.
std::array<jpeg::Damage, picture::max_fields> decode(const picture::FramePlan& plan,
                                                     const Limits& limits, picture::TapsCache& taps,
                                                     const Frame& frame);

} // namespace mjpegcl::fallback
