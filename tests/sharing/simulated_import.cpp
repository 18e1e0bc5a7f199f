// Gives any OpenCL device cl_khr_external_memory, for the memory of simulated_cuda.cpp. It holds
// the library to the extension's rules: a buffer is used only while acquired, and acquired only
// once.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <string_view>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

struct Import {
  void* address;
  size_t size;
  bool is_acquired = false;
};

std::mutex imports_mutex;
auto& imports = *new std::map<cl_mem, Import>; // The driver may still free buffers during exit.

void forget(cl_mem buffer, void* /*user*/) {
  const std::scoped_lock lock{imports_mutex};
  munmap(imports.at(buffer).address, imports.at(buffer).size);
  imports.erase(buffer);
}

bool may_use(cl_mem buffer) {
  const std::scoped_lock lock{imports_mutex};
  const auto found = imports.find(buffer);
  return found == imports.end() || found->second.is_acquired;
}

template <bool acquires>
cl_int hand_over(cl_command_queue queue, cl_uint count, const cl_mem* buffers, cl_uint waits,
                 const cl_event* after, cl_event* event) {
  for (cl_uint index = 0; index < count; ++index) {
    const std::scoped_lock lock{imports_mutex};
    bool& is_acquired = imports.at(buffers[index]).is_acquired;
    if (is_acquired == acquires) return CL_INVALID_OPERATION;
    is_acquired = acquires;
  }
  return clEnqueueMarkerWithWaitList(queue, waits, after, event);
}

} // namespace

extern "C" {

/// For the tests.
int acquired_buffer_count() {
  const std::scoped_lock lock{imports_mutex};
  return std::ranges::count_if(imports, [](const auto& entry) { return entry.second.is_acquired; });
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t size, void* value,
                       size_t* used) {
  if (what == CL_DEVICE_UUID_KHR) {
    std::memset(value, 1, size);
    return CL_SUCCESS;
  }
  if (what != CL_DEVICE_EXTENSIONS) return REAL(clGetDeviceInfo)(device, what, size, value, used);
  constexpr char extensions[] = "cl_khr_device_uuid cl_khr_external_memory_opaque_fd";
  if (value != nullptr) std::memcpy(value, extensions, sizeof extensions);
  if (used != nullptr) *used = sizeof extensions;
  return CL_SUCCESS;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id /*platform*/, const char* name) {
  const bool acquires = std::string_view{name} == "clEnqueueAcquireExternalMemObjectsKHR";
  return reinterpret_cast<void*>(acquires ? hand_over<true> : hand_over<false>);
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties,
                                    cl_mem_flags flags, size_t size, void* /*host*/,
                                    cl_int* status) {
  const int descriptor = static_cast<int>(properties[1]);
  void* address = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (address == MAP_FAILED) {
    *status = CL_INVALID_PROPERTY;
    return nullptr;
  }
  close(descriptor);
  cl_mem buffer = clCreateBuffer(context, flags | CL_MEM_USE_HOST_PTR, size, address, status);
  clSetMemObjectDestructorCallback(buffer, forget, nullptr);
  const std::scoped_lock lock{imports_mutex};
  imports[buffer] = {address, size};
  return buffer;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  if (size == sizeof(cl_mem) && value != nullptr && !may_use(*static_cast<const cl_mem*>(value))) {
    return CL_INVALID_MEM_OBJECT;
  }
  return REAL(clSetKernelArg)(kernel, index, size, value);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                const size_t* origin, const size_t* host_origin,
                                const size_t* region, size_t pitch, size_t slice, size_t host_pitch,
                                size_t host_slice, const void* host, cl_uint waits,
                                const cl_event* after, cl_event* event) {
  if (!may_use(buffer)) return CL_INVALID_MEM_OBJECT;
  return REAL(clEnqueueWriteBufferRect)(queue, buffer, blocking, origin, host_origin, region, pitch,
                                        slice, host_pitch, host_slice, host, waits, after, event);
}

} // extern "C"
