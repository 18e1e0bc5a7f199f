// The libjpeg route: libjpeg-turbo, and on the CPU what it lacks of the output kernels' work.
#pragma once

#include "jpeg/damage.hpp"
#include "picture/geometry.hpp"

namespace mjpegcl::reference {

/// Decodes one field of a planned frame, whose planes must be in host memory. Returns what
/// libjpeg-turbo warned of. Throws Error where it gives up.
jpeg::Damage render(const picture::FramePlan& plan, std::size_t field, const Options& options,
                    const Frame& frame);

/// Sets the status and reason of a frame that has its pixels.
void set_status(Frame& frame, const picture::FramePlan& plan, jpeg::Damage damage);

} // namespace mjpegcl::reference
