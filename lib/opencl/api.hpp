// The OpenCL 1.2 host API, with every status checked.
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <mjpegcl/error.hpp>

namespace mjpegcl::opencl {

/// Names the call and its status.
Error translate(const cl::Error& error);

/// Runs `work`, and throws Error where the bindings throw theirs.
template <typename Work>
decltype(auto) translating(Work work) {
  try {
    return work();
  } catch (const cl::Error& error) {
    throw translate(error);
  }
}

} // namespace mjpegcl::opencl
