// The CPU's work on a picture that the kernels will decode.
#pragma once

#include "pipeline/batch_layout.hpp"

namespace mjpegcl::pipeline {

/// Writes all of picture `number` into `input`, the batch's pinned buffer: its unstuffed scan or
/// its packed blocks, its Picture and its Faults. If it finds damage, the Faults say so, and the
/// Picture gives the kernels nothing to do.
void prepare_picture(const Slot& slot, std::size_t number, const Extents& extents,
                     std::uint8_t* input, Workspace& workspace,
                     opencl::Profiler& profiler) noexcept;

} // namespace mjpegcl::pipeline
