#include "support/fake_opencl.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdlib>
#include <mutex>

namespace mjpegcl::test {
namespace {

std::mutex mutex;
std::string_view failing_function;
int calls_to_skip = 0;
cl_int failure = CL_SUCCESS;

cl_int injected_status(std::string_view function) {
  const std::scoped_lock lock{mutex};
  return function == failing_function && calls_to_skip-- == 0 ? failure : CL_SUCCESS;
}

template <typename Function>
Function* real(Function& /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

} // namespace

FailingCall::FailingCall(std::string_view function, int skipped, int status) {
  const std::scoped_lock lock{mutex};
  failing_function = function;
  calls_to_skip = skipped;
  failure = status;
}

FailingCall::~FailingCall() {
  const std::scoped_lock lock{mutex};
  failing_function = {};
}

bool FailingCall::has_struck() {
  const std::scoped_lock lock{mutex};
  return calls_to_skip < 0;
}

} // namespace mjpegcl::test

using mjpegcl::test::injected_status;
using mjpegcl::test::real;

#define RETURNS_STATUS(function, ...)                                                              \
  const cl_int injected = injected_status(#function);                                              \
  return injected != CL_SUCCESS ? injected : real(function, #function)(__VA_ARGS__)

#define RETURNS_OBJECT(function, ...)                                                              \
  *status = injected_status(#function);                                                            \
  return *status != CL_SUCCESS ? nullptr : real(function, #function)(__VA_ARGS__, status)

extern "C" {

// operator new and operator new[] with an alignment, which the linker redirects for this program.
void* __real__ZnwmSt11align_val_t(std::size_t size, std::align_val_t alignment);
void* __real__ZnamSt11align_val_t(std::size_t size, std::align_val_t alignment);

void* __wrap__ZnwmSt11align_val_t(std::size_t size, std::align_val_t alignment) {
  if (injected_status("operator new") != CL_SUCCESS) throw std::bad_alloc{};
  return __real__ZnwmSt11align_val_t(size, alignment);
}

void* __wrap__ZnamSt11align_val_t(std::size_t size, std::align_val_t alignment) {
  if (injected_status("operator new") != CL_SUCCESS) throw std::bad_alloc{};
  return __real__ZnamSt11align_val_t(size, alignment);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t size, void* value,
                       size_t* used) {
  const cl_int status = real(clGetDeviceInfo, "clGetDeviceInfo")(device, what, size, value, used);
  if (value != nullptr && std::getenv("MJPEGCL_TEST_AS_GPU") != nullptr) {
    if (what == CL_DEVICE_TYPE) *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
    if (what == CL_DEVICE_HOST_UNIFIED_MEMORY) *static_cast<cl_bool*>(value) = CL_FALSE;
  }
  return status;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                      cl_int* status) {
  RETURNS_OBJECT(clCreateBuffer, context, flags, size, host);
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  RETURNS_OBJECT(clCreateKernel, program, name);
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, cl_uint waits,
                         const cl_event* after, cl_event* event, cl_int* status) {
  RETURNS_OBJECT(clEnqueueMapBuffer, queue, buffer, blocking, flags, offset, size, waits, after,
                 event);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  RETURNS_STATUS(clSetKernelArg, kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* items, const size_t* group,
                              cl_uint waits, const cl_event* after, cl_event* event) {
  RETURNS_STATUS(clEnqueueNDRangeKernel, queue, kernel, dimensions, offset, items, group, waits,
                 after, event);
}

cl_int clFlush(cl_command_queue queue) {
  RETURNS_STATUS(clFlush, queue);
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  RETURNS_STATUS(clWaitForEvents, count, events);
}

} // extern "C"
