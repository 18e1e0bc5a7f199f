#pragma once

#include "kernel_routes/batch_layout.hpp"

namespace mjpegcl::kernel_routes {

/// Tells the kernels all about a slot at one of its job's geometries, but for where its Faults are
/// and what only its route knows.
layout::Picture describe(const Slot& slot, const Extents& extents, std::size_t geometry);

} // namespace mjpegcl::kernel_routes
