#include "cuda/driver.hpp"

#include "memory/device_memory.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

namespace mjpegcl::cuda {
namespace {

const char* describe(const Driver& functions, Result result) {
  const char* text = nullptr;
  functions.cuGetErrorString(result, &text);
  return text != nullptr ? text : "an unknown error";
}

Driver load() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr) {
    throw memory::cannot_share(fmt::format("CUDA's driver cannot be loaded ({})", dlerror()));
  }
  const auto find = [&]<typename Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
    return function != nullptr;
  };
  const auto require = [&](auto& function, const char* name) {
    if (find(function, name)) return;
    throw memory::cannot_share(fmt::format("CUDA's driver is too old to have {}", name));
  };

  Driver functions{};
#define REQUIRE(name) require(functions.name, #name)
  REQUIRE(cuInit);
  REQUIRE(cuGetErrorString);
  REQUIRE(cuDeviceGetUuid_v2);
  REQUIRE(cuDevicePrimaryCtxRetain);
  REQUIRE(cuDevicePrimaryCtxRelease_v2);
  REQUIRE(cuThreadExchangeStreamCaptureMode);
  REQUIRE(cuCtxGetDevice);
  REQUIRE(cuCtxPushCurrent_v2);
  REQUIRE(cuCtxPopCurrent_v2);
  REQUIRE(cuCtxSynchronize);
  REQUIRE(cuEventCreate);
  REQUIRE(cuEventQuery);
  REQUIRE(cuEventSynchronize);
  REQUIRE(cuEventDestroy_v2);
  REQUIRE(cuMemGetAllocationGranularity);
  REQUIRE(cuMemCreate);
  REQUIRE(cuMemRelease);
  REQUIRE(cuMemAddressReserve);
  REQUIRE(cuMemAddressFree);
  REQUIRE(cuMemMap);
  REQUIRE(cuMemUnmap);
  REQUIRE(cuMemSetAccess);
  REQUIRE(cuMemExportToShareableHandle);
#undef REQUIRE
  find(functions.cuCtxRecordEvent, "cuCtxRecordEvent");

  if (const Result result = functions.cuInit(0); result != Result::success) {
    throw memory::cannot_share(fmt::format("CUDA cannot start ({})", describe(functions, result)));
  }
  return functions;
}

} // namespace

const Driver& driver() {
  static const Driver functions = load();
  return functions;
}

void check(Result result, const char* call) {
  if (result == Result::success) return;
  throw Error{result == Result::out_of_memory ? ErrorCode::out_of_memory
                                              : ErrorCode::device_failure,
              fmt::format("{} failed: {}", call, describe(driver(), result))};
}

std::optional<Uuid> uuid_of(int ordinal) {
  Uuid uuid{};
  if (driver().cuDeviceGetUuid_v2(&uuid, ordinal) != Result::success) return std::nullopt;
  return uuid;
}

/// That of the thread's context, as cudaSetDevice() chooses it, or else the first.
int current_device() {
  int ordinal = 0;
  return driver().cuCtxGetDevice(&ordinal) == Result::success ? ordinal : 0;
}

// NOLINTBEGIN(bugprone-exception-escape): whoever has a context has already loaded the driver.
ContextScope::ContextScope(Context context) noexcept
    : is_pushed_{driver().cuCtxPushCurrent_v2(context) == Result::success} {
  driver().cuThreadExchangeStreamCaptureMode(&capture_mode_);
}

ContextScope::~ContextScope() {
  driver().cuThreadExchangeStreamCaptureMode(&capture_mode_);
  Context popped = nullptr;
  if (is_pushed_) driver().cuCtxPopCurrent_v2(&popped);
}
// NOLINTEND(bugprone-exception-escape)

} // namespace mjpegcl::cuda
