// Renderings by libjpeg-turbo, and on the CPU what it lacks of the colour kernels' work.
#pragma once

#include "fallback/libjpeg.hpp"
#include "picture/frame_plan.hpp"

namespace mjpegcl::fallback {

/// Decodes one field's rows of a rendering into `planes`, which are in host memory. Returns what
/// libjpeg-turbo warned of. Throws Error where it gives up.
jpeg::Damage render(const picture::FramePlan& plan, const picture::Rendering& rendering,
                    std::size_t field, const CodedPicture& coded, std::span<const Plane> planes);

} // namespace mjpegcl::fallback
