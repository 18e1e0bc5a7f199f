#include "support/fake_opencl.hpp"

#include <mjpegcl/opencl.h>

#include <CL/cl_ext.h>
#include <dlfcn.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <mutex>

namespace mjpegcl::test {
namespace {

std::mutex mutex;
std::string_view failing_function;
int calls_to_skip = 0;
int times_to_fail = 0;
cl_int failure = CL_SUCCESS;
Quirks quirks_in_force;
std::atomic<int> disguises = std::getenv("MJPEGCL_TEST_AS_GPU") != nullptr ? 1 : 0;

Quirks quirks() {
  const std::scoped_lock lock{mutex};
  return quirks_in_force;
}

cl_int injected_status(std::string_view function) {
  const std::scoped_lock lock{mutex};
  if (function != failing_function || calls_to_skip-- > 0) return CL_SUCCESS;
  return -calls_to_skip <= times_to_fail ? failure : CL_SUCCESS;
}

template <typename Function>
Function* real(Function& /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

} // namespace

FailingCall::FailingCall(std::string_view function, int skipped, int status, int times) {
  const std::scoped_lock lock{mutex};
  failing_function = function;
  calls_to_skip = skipped;
  times_to_fail = times;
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

QuirkyDriver::QuirkyDriver(Quirks quirks) {
  const std::scoped_lock lock{mutex};
  quirks_in_force = std::move(quirks);
}

QuirkyDriver::~QuirkyDriver() {
  const std::scoped_lock lock{mutex};
  quirks_in_force = {};
}

GpuDisguise::GpuDisguise() {
  ++disguises;
}

GpuDisguise::~GpuDisguise() {
  --disguises;
}

} // namespace mjpegcl::test

using mjpegcl::test::injected_status;
using mjpegcl::test::quirks;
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
  if (value != nullptr && mjpegcl::test::disguises > 0) {
    if (what == CL_DEVICE_TYPE) *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
    if (what == CL_DEVICE_HOST_UNIFIED_MEMORY) *static_cast<cl_bool*>(value) = CL_FALSE;
  }
  const bool denies_registers =
      what == CL_DEVICE_REGISTERS_PER_BLOCK_NV && quirks().kernel_group_limit > 0;
  if (denies_registers) return CL_INVALID_VALUE;
  return status;
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*),
                           void* user, cl_int* status) {
  if (const auto on_open = quirks().on_open) on_open();
  RETURNS_OBJECT(clCreateContext, properties, count, devices, notify, user);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* flags, void(CL_CALLBACK* notify)(cl_program, void*), void* user) {
  if (const auto on_build = quirks().on_build) on_build();
  RETURNS_STATUS(clBuildProgram, program, count, devices, flags, notify, user);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info what, size_t size, void* value,
                        size_t* used) {
  RETURNS_STATUS(clGetProgramInfo, program, what, size, value, used);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info what, size_t size, void* value,
                                size_t* used) {
  const cl_int status = real(clGetKernelWorkGroupInfo,
                             "clGetKernelWorkGroupInfo")(kernel, device, what, size, value, used);
  const size_t limit = quirks().kernel_group_limit;
  if (limit > 0 && what == CL_KERNEL_WORK_GROUP_SIZE) *static_cast<size_t*>(value) = limit;
  return status;
}

cl_int clGetEventInfo(cl_event event, cl_event_info what, size_t size, void* value, size_t* used) {
  const cl_int status = real(clGetEventInfo, "clGetEventInfo")(event, what, size, value, used);
  if (quirks().hangs && what == CL_EVENT_COMMAND_EXECUTION_STATUS)
    *static_cast<cl_int*>(value) = CL_RUNNING;
  return status;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void* host, cl_uint waits, const cl_event* after,
                            cl_event* event) {
  RETURNS_STATUS(clEnqueueWriteBuffer, queue, buffer, blocking, offset, size, host, waits, after,
                 event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void* host, cl_uint waits, const cl_event* after,
                           cl_event* event) {
  RETURNS_STATUS(clEnqueueReadBuffer, queue, buffer, blocking, offset, size, host, waits, after,
                 event);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                const size_t* origin, const size_t* host_origin,
                                const size_t* region, size_t pitch, size_t slice, size_t host_pitch,
                                size_t host_slice, const void* host, cl_uint waits,
                                const cl_event* after, cl_event* event) {
  RETURNS_STATUS(clEnqueueWriteBufferRect, queue, buffer, blocking, origin, host_origin, region,
                 pitch, slice, host_pitch, host_slice, host, waits, after, event);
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
  const mjpegcl::test::Quirks now = quirks();
  if (now.kernel_group_limit > 0 && group[0] * group[1] * group[2] > now.kernel_group_limit)
    return CL_INVALID_WORK_GROUP_SIZE;
  std::array<char, 64> name{};
  clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  if (now.failing_kernel == name.data()) {
    if (event == nullptr) return CL_SUCCESS;
    cl_context context = nullptr;
    clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, sizeof(cl_context), &context, nullptr);
    *event = clCreateUserEvent(context, nullptr);
    return clSetUserEventStatus(*event, CL_OUT_OF_RESOURCES);
  }
  RETURNS_STATUS(clEnqueueNDRangeKernel, queue, kernel, dimensions, offset, items, group, waits,
                 after, event);
}

cl_int clFlush(cl_command_queue queue) {
  RETURNS_STATUS(clFlush, queue);
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  if (quirks().hangs) return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  RETURNS_STATUS(clWaitForEvents, count, events);
}

} // extern "C"
