// The state of a command, asked without waiting.
#pragma once

#include "opencl/api.hpp"

namespace mjpegcl::opencl {

/// Negative if the command has failed, or if its event cannot be asked.
inline cl_int status_of(const cl::Event& event) noexcept {
  cl_int status = CL_COMPLETE;
  const cl_int asked =
      clGetEventInfo(event(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return asked == CL_SUCCESS ? status : asked;
}

inline bool is_pending(const cl::Event& event) noexcept {
  return status_of(event) > CL_COMPLETE;
}

inline bool has_failed(const cl::Event& event) noexcept {
  return status_of(event) < CL_COMPLETE;
}

} // namespace mjpegcl::opencl
