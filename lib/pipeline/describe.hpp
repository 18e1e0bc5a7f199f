#pragma once

#include "pipeline/batch_layout.hpp"

namespace mjpegcl::pipeline {

/// Tells the kernels all about a picture that its headers and its slot settle: all but where its
/// Faults are, and how many chunks it has.
layout::Picture describe(const Slot& slot);

} // namespace mjpegcl::pipeline
