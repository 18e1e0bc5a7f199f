// Stands in for CUDA's driver, as its reference describes it. Memory is a file in host memory, and
// all streams are one queue that runs on threads.
#include "cuda/driver.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <future>
#include <utility>

using namespace mjpegcl::cuda;

struct CUctx_st {};
struct CUevent_st {
  std::shared_future<void> work;
};

namespace {

constexpr std::size_t page = std::size_t{2} << 20;
constexpr auto invalid = static_cast<Result>(1);

CUctx_st primary;
thread_local int pushed_contexts = 0;
std::mutex mutex;
std::shared_future<void> latest_work = std::async(std::launch::async, [] {});

Result succeeds_if(bool condition) {
  return condition ? Result::success : invalid;
}

std::shared_future<void> queued_work() {
  const std::scoped_lock lock{mutex};
  return latest_work;
}

Result enqueue(const std::function<void()>& work) {
  const std::scoped_lock lock{mutex};
  latest_work = std::async(std::launch::async, [work, before = latest_work]() mutable {
    std::exchange(before, {}).wait();
    work();
  });
  return Result::success;
}

} // namespace

// Addresses are pointers here. They are passed as integers of the same size are.
extern "C" {

Result cuInit(unsigned /*flags*/) {
  return Result::success;
}

Result cuGetErrorString(Result /*result*/, const char** text) {
  *text = "the simulated driver refuses";
  return Result::success;
}

Result cuDeviceGetUuid_v2(mjpegcl::Uuid* uuid, int ordinal) {
  uuid->fill(1);
  return succeeds_if(ordinal == 0);
}

Result cuDevicePrimaryCtxRetain(Context* context, int ordinal) {
  *context = &primary;
  return succeeds_if(ordinal == 0);
}

Result cuDevicePrimaryCtxRelease_v2(int ordinal) {
  return succeeds_if(ordinal == 0);
}

Result cuThreadExchangeStreamCaptureMode(int* /*mode*/) {
  return Result::success;
}

Result cuCtxGetDevice(int* ordinal) {
  *ordinal = 0;
  return succeeds_if(pushed_contexts > 0);
}

Result cuCtxPushCurrent_v2(Context context) {
  ++pushed_contexts;
  return succeeds_if(context == &primary);
}

Result cuCtxPopCurrent_v2(Context* /*context*/) {
  return succeeds_if(pushed_contexts-- > 0);
}

Result cuCtxSynchronize() {
  queued_work().wait();
  return succeeds_if(pushed_contexts > 0);
}

Result cuCtxRecordEvent(Context context, Event event) {
  event->work = queued_work();
  return succeeds_if(context == &primary);
}

Result cuEventCreate(Event* event, unsigned /*flags*/) {
  *event = new CUevent_st;
  return succeeds_if(pushed_contexts > 0);
}

Result cuEventQuery(Event event) {
  const bool is_done = event->work.wait_for(std::chrono::seconds{}) == std::future_status::ready;
  return is_done ? Result::success : Result::not_ready;
}

Result cuEventSynchronize(Event event) {
  event->work.wait();
  return Result::success;
}

Result cuEventDestroy_v2(Event event) {
  delete event;
  return Result::success;
}

Result cuMemGetAllocationGranularity(std::size_t* bytes, const MemoryProperties* /*properties*/,
                                     int /*option*/) {
  *bytes = page;
  return Result::success;
}

Result cuMemCreate(MemoryHandle* handle, std::size_t size, const MemoryProperties* /*properties*/,
                   std::uint64_t /*flags*/) {
  const int file = memfd_create("simulated GPU memory", MFD_CLOEXEC);
  *handle = file;
  return succeeds_if(size % page == 0 && ftruncate(file, size) == 0);
}

Result cuMemRelease(MemoryHandle handle) {
  return succeeds_if(close(handle) == 0);
}

Result cuMemAddressReserve(void** address, std::size_t size, std::size_t /*alignment*/,
                           void* /*wanted*/, std::uint64_t /*flags*/) {
  *address = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return Result::success;
}

Result cuMemAddressFree(void* address, std::size_t size) {
  return succeeds_if(munmap(address, size) == 0);
}

Result cuMemMap(void* address, std::size_t size, std::size_t offset, MemoryHandle handle,
                std::uint64_t /*flags*/) {
  return succeeds_if(mmap(address, size, PROT_NONE, MAP_SHARED | MAP_FIXED, handle, offset) ==
                     address);
}

Result cuMemUnmap(void* address, std::size_t size) {
  return succeeds_if(mprotect(address, size, PROT_NONE) == 0);
}

Result cuMemSetAccess(void* address, std::size_t size, const Access* /*access*/,
                      std::size_t /*count*/) {
  return succeeds_if(mprotect(address, size, PROT_READ | PROT_WRITE) == 0);
}

Result cuMemExportToShareableHandle(int* descriptor, MemoryHandle handle, int type,
                                    std::uint64_t /*flags*/) {
  *descriptor = dup(handle);
  return succeeds_if(type == file_descriptor_handle);
}

// The rest is for the tests' own use.

Result cuLaunchHostFunc(void* /*stream*/, void (*function)(void*), void* argument) {
  return enqueue([=] { function(argument); });
}

Result cuMemcpyDtoDAsync_v2(void* to, const void* from, std::size_t size, void* /*stream*/) {
  return enqueue([=] { std::memcpy(to, from, size); });
}

Result cuMemcpyDtoH_v2(void* to, const void* from, std::size_t size) {
  queued_work().wait();
  std::memcpy(to, from, size);
  return Result::success;
}

} // extern "C"
