#pragma once

#include "kernel_routes/program.hpp"
#include "opencl/queue.hpp"

namespace mjpegcl::kernel_routes {

struct Kernel {
  /// Sets the arguments from the first on, and returns the number of the next.
  template <typename... Arguments>
  cl_uint set_arguments(const Arguments&... arguments) {
    cl_uint index = 0;
    (handle.setArg(index++, arguments), ...);
    return index;
  }

  Variant variant;
  std::string_view name;
  cl::Kernel handle;
  std::size_t group = 0; ///< Work-items in a work-group.
};

/// What one batch in flight has to itself: a queue, and kernels to set arguments on.
class Lane {
public:
  Lane(const opencl::Device& device, Programs& programs, runtime::Profiler& profiler, int number);

  /// The program is built if no lane has needed it before.
  Kernel& kernel(const Variant& variant, std::string_view name);

  opencl::Queue queue;

private:
  Programs& programs_;
  std::list<Kernel> kernels_;
};

} // namespace mjpegcl::kernel_routes
