// What kernels/resize.cl does, on the CPU.
#pragma once

#include "fallback/blend_rows.hpp"
#include "picture/frame_plan.hpp"

namespace mjpegcl::fallback {

/// Writes the step's part of `output`. `source` begins at the corner of the step's rectangle.
void resize(const picture::Resize& step, SourceRows source, picture::TapsCache& taps,
            const Output& request, const Frame& output);

} // namespace mjpegcl::fallback
