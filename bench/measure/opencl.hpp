// OpenCL's C++ bindings, and the few helpers that the experiments share.
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include "measure/device.hpp"

namespace mjpegcl::bench {

/// From the start of one finished command to the end of another, by the device's clock.
inline Seconds device_time(const cl::Event& first, const cl::Event& last) {
  return std::chrono::nanoseconds{last.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                  first.getProfilingInfo<CL_PROFILING_COMMAND_START>()};
}

inline Seconds device_time(const cl::Event& event) {
  event.wait();
  return device_time(event, event);
}

/// Page-locked host memory, which the device reaches without a copy by the driver.
class Pinned {
public:
  Pinned(const Device& device, std::size_t bytes)
      : queue_{device.queue()}, buffer_{device.context(), CL_MEM_ALLOC_HOST_PTR, bytes},
        data_{queue_.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes)} {}
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  ~Pinned() {
    clEnqueueUnmapMemObject(queue_(), buffer_(), data_, 0, nullptr, nullptr);
    clFinish(queue_());
  }

  [[nodiscard]] std::uint8_t* data() const { return static_cast<std::uint8_t*>(data_); }

private:
  cl::CommandQueue queue_;
  cl::Buffer buffer_;
  void* data_;
};

} // namespace mjpegcl::bench
