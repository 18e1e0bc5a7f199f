// The horizontal pass of a resize on the CPU.
#pragma once

#include "fallback/blend_rows.hpp"
#include "picture/frame_plan.hpp"

namespace mjpegcl::fallback {

/// Turns the picture if the step says so, and makes each row as wide as the output's picture. The
/// rows of `out` have no gaps between them.
void resize_rows(const picture::Resize& step, SourceRows source, const picture::Taps& taps,
                 std::uint8_t* out);

} // namespace mjpegcl::fallback
