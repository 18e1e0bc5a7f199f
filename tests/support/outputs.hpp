#pragma once

#include "support/frames.hpp"

namespace mjpegcl::test {

/// Any output that can be made of such a frame, resized to at most `max_side` pixels each way
/// unless a side follows from the aspect. It has no destination.
Output random_output(std::mt19937& random, const FrameInfo& frame, int max_side);

} // namespace mjpegcl::test
