// Which kernels a decoder needs, and how they are compiled. A program depends on the route, the
// pixel format and the device, never on a frame, so a decoder has one.
#pragma once

#include "opencl/device.hpp"

#include <mjpegcl/options.hpp>

namespace mjpegcl::pipeline {

/// Work-items in a work-group, for each kind of kernel.
struct WorkGroups {
  std::size_t walk = 0;
  std::size_t picture = 0; ///< Where one group takes a whole picture.
  std::size_t gather = 0;
  std::size_t idct = 0;
  std::size_t output_strips = 0;
  std::size_t output_rows = 0;
};

struct ProgramSource {
  std::string text;
  std::string flags;
  WorkGroups groups;
};

/// `route` is host or device. Throws Error if the device cannot have the tuning's work-group size.
ProgramSource assemble_program(const opencl::Device& device, const Options& options, Route route);

} // namespace mjpegcl::pipeline
