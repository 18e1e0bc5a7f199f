#include "opencl/external_memory.hpp"

#include "memory/device_memory.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace mjpegcl::opencl {
namespace {

constexpr const char* acquire_name = "clEnqueueAcquireExternalMemObjectsKHR";
constexpr const char* release_name = "clEnqueueReleaseExternalMemObjectsKHR";

/// It is from OpenCL 3.0, so linking to it would keep the library from running on older loaders.
auto* create_buffer_with_properties() {
  using Function = cl_mem CL_API_CALL(cl_context, const cl_ulong* properties, cl_mem_flags,
                                      std::size_t size, void* host, cl_int* status);
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, "clCreateBufferWithProperties"));
}

void* extension_function(const Device& device, const char* name) {
  return clGetExtensionFunctionAddressForPlatform(device.device.getInfo<CL_DEVICE_PLATFORM>(),
                                                  name);
}

} // namespace

void require_external_memory(const Device& device) {
  constexpr std::string_view extension = "cl_khr_external_memory_opaque_fd";
  if (!device.has_extension(extension) || extension_function(device, acquire_name) == nullptr ||
      extension_function(device, release_name) == nullptr) {
    throw memory::cannot_share(
        fmt::format("the OpenCL device '{}' lacks {}", device.info.name, extension));
  }
  if (create_buffer_with_properties() == nullptr) {
    throw memory::cannot_share("the OpenCL loader is older than version 3.0");
  }
}

ExternalMemory::ExternalMemory(const Device& device, int descriptor, std::size_t size)
    : context_{device.context()}, acquire_{reinterpret_cast<HandOver*>(
                                      extension_function(device, acquire_name))},
      release_{reinterpret_cast<HandOver*>(extension_function(device, release_name))} {
  constexpr cl_ulong opaque_descriptor = 0x2060; // CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR
  const std::array<cl_ulong, 3> properties{opaque_descriptor, static_cast<cl_ulong>(descriptor), 0};
  cl_int status = CL_SUCCESS;
  buffer_ = cl::Buffer{create_buffer_with_properties()(context_, properties.data(),
                                                       CL_MEM_READ_WRITE, size, nullptr, &status)};
  if (status == CL_SUCCESS) return;
  close(descriptor); // Only an import that succeeds takes it over.
  throw cl::Error{status, "clCreateBufferWithProperties"};
}

ExternalMemory::~ExternalMemory() {
  if (driver_is_inherited()) buffer_() = nullptr; // A child of fork() must not call the driver.
}

void ExternalMemory::acquire(const cl::CommandQueue& queue) {
  const std::scoped_lock lock{mutex_};
  if (users_ == 0) hand_over(acquire_, acquire_name, queue);
  ++users_;
}

void ExternalMemory::release(const cl::CommandQueue& queue) {
  const std::scoped_lock lock{mutex_};
  if (--users_ == 0) hand_over(release_, release_name, queue);
}

/// It waits, since the next user of the memory may be on another queue.
void ExternalMemory::hand_over(HandOver* function, const char* name,
                               const cl::CommandQueue& queue) const {
  cl::Event done;
  const cl_int status = function(queue(), 1, &buffer_(), 0, nullptr, &done());
  if (status != CL_SUCCESS) throw cl::Error{status, name};
  done.wait();
}

ExternalAccess::~ExternalAccess() {
  if (!held_.empty()) clFinish(queue_());
  while (!held_.empty()) {
    try {
      release();
    } catch (const cl::Error&) {
      continue; // The error that brought us here is the one to report.
    }
  }
}

void ExternalAccess::acquire(ExternalMemory* memory) {
  if (memory == nullptr || std::ranges::find(held_, memory) != held_.end()) return;
  held_.reserve(held_.size() + 1);
  memory->acquire(queue_);
  held_.push_back(memory);
}

void ExternalAccess::release() {
  while (!held_.empty()) {
    ExternalMemory* memory = held_.back();
    held_.pop_back();
    memory->release(queue_);
  }
}

} // namespace mjpegcl::opencl
