// Memory that another API has allocated, imported by the extension cl_khr_external_memory.
#pragma once

#include "opencl/device.hpp"

namespace mjpegcl::opencl {

/// Throws Error, which names the way that works, unless the device can import memory.
void require_external_memory(const Device& device);

/// Any thread may use it. Commands may use its buffer only while an ExternalAccess has it.
class ExternalMemory {
public:
  /// Takes over the descriptor, even if it throws.
  ExternalMemory(const Device& device, int descriptor, std::size_t size);
  ExternalMemory(const ExternalMemory&) = delete;
  ExternalMemory& operator=(const ExternalMemory&) = delete;
  ~ExternalMemory();

  [[nodiscard]] const cl::Buffer& buffer() const { return buffer_; }
  [[nodiscard]] cl_context context() const { return context_; }

private:
  friend class ExternalAccess;
  /// The type of clEnqueueAcquireExternalMemObjectsKHR, and of its counterpart.
  using HandOver = cl_int CL_API_CALL(cl_command_queue, cl_uint, const cl_mem*, cl_uint,
                                      const cl_event*, cl_event*);

  void acquire(const cl::CommandQueue& queue);
  void release(const cl::CommandQueue& queue);
  void hand_over(HandOver* function, const char* name, const cl::CommandQueue& queue) const;

  cl_context context_;
  HandOver* acquire_;
  HandOver* release_;
  cl::Buffer buffer_;

  std::mutex mutex_;
  int users_ = 0;
};

/// Lets the commands of one queue use external memory. The specification allows a buffer to be
/// acquired only once at a time, yet several batches may be writing parts of it. So the first of
/// them acquires it, and the last releases it.
class ExternalAccess {
public:
  explicit ExternalAccess(const cl::CommandQueue& queue) : queue_{queue} {}
  ExternalAccess(const ExternalAccess&) = delete;
  ExternalAccess& operator=(const ExternalAccess&) = delete;
  /// After an error, releases what it can.
  ~ExternalAccess();

  /// Call it ahead of the commands. It ignores null, and memory that it has already.
  void acquire(ExternalMemory* memory);
  /// Call it once the commands have run. On return, the other API may read what they wrote.
  void release();

private:
  const cl::CommandQueue& queue_;
  std::vector<ExternalMemory*> held_;
};

} // namespace mjpegcl::opencl
