// The few calls of CUDA's driver API that sharing memory takes. The driver is loaded at run time,
// and its interface is declared here, so that the build needs nothing of NVIDIA's.
#pragma once

#include <mjpegcl/devices.hpp>
#include <mjpegcl/sharing.hpp>

#include <optional>

struct CUevent_st;

namespace mjpegcl::cuda {

using Context = CUctx_st*;
using Event = CUevent_st*;
using Address = std::uint64_t;
using MemoryHandle = std::uint64_t;

enum class Result { success = 0, out_of_memory = 2, not_ready = 600, capture_in_progress = 900 };

/// CUmemLocation of a GPU.
struct Location {
  int type = 1; // CU_MEM_LOCATION_TYPE_DEVICE
  int ordinal = 0;
};

inline constexpr int file_descriptor_handle = 1; // CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR

/// CUmemAllocationProp of memory that can be exported.
struct MemoryProperties {
  int type = 1; // CU_MEM_ALLOCATION_TYPE_PINNED
  int handle_types = file_descriptor_handle;
  Location location{};
  void* windows_only = nullptr;
  std::uint64_t flags = 0;
};

/// CUmemAccessDesc.
struct Access {
  Location location{};
  int flags = 3; // CU_MEM_ACCESS_FLAGS_PROT_READWRITE
};

/// The driver's functions, under their own names.
struct Driver {
  Result (*cuInit)(unsigned flags);
  Result (*cuGetErrorString)(Result result, const char** text);
  Result (*cuDeviceGetUuid_v2)(Uuid* uuid, int ordinal);
  Result (*cuDevicePrimaryCtxRetain)(Context* context, int ordinal);
  Result (*cuDevicePrimaryCtxRelease_v2)(int ordinal);
  Result (*cuThreadExchangeStreamCaptureMode)(int* mode);

  Result (*cuCtxGetDevice)(int* ordinal);
  Result (*cuCtxPushCurrent_v2)(Context context);
  Result (*cuCtxPopCurrent_v2)(Context* context);
  Result (*cuCtxSynchronize)();
  Result (*cuCtxRecordEvent)(Context context, Event event); ///< Null before CUDA 12.5.

  Result (*cuEventCreate)(Event* event, unsigned flags);
  Result (*cuEventQuery)(Event event);
  Result (*cuEventSynchronize)(Event event);
  Result (*cuEventDestroy_v2)(Event event);

  Result (*cuMemGetAllocationGranularity)(std::size_t* bytes, const MemoryProperties*, int option);
  Result (*cuMemCreate)(MemoryHandle*, std::size_t size, const MemoryProperties*,
                        std::uint64_t flags);
  Result (*cuMemRelease)(MemoryHandle);
  Result (*cuMemAddressReserve)(Address*, std::size_t size, std::size_t alignment, Address wanted,
                                std::uint64_t flags);
  Result (*cuMemAddressFree)(Address, std::size_t size);
  Result (*cuMemMap)(Address, std::size_t size, std::size_t offset, MemoryHandle,
                     std::uint64_t flags);
  Result (*cuMemUnmap)(Address, std::size_t size);
  Result (*cuMemSetAccess)(Address, std::size_t size, const Access*, std::size_t count);
  Result (*cuMemExportToShareableHandle)(int* descriptor, MemoryHandle, int type,
                                         std::uint64_t flags);
};

/// Loads and starts the driver on the first call. Throws Error if the machine has none that works.
const Driver& driver();

/// Throws Error unless the call has succeeded.
void check(Result result, const char* call);

/// Of the GPU that CUDA gives this number. Nothing if there is none.
std::optional<Uuid> uuid_of(int ordinal);

/// Makes a context current on this thread while it lives. Meanwhile, calls on this thread do not
/// disturb a graph that the app captures on another.
class ContextScope {
public:
  explicit ContextScope(Context context) noexcept;
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope();

private:
  int capture_mode_ = 2; // CU_STREAM_CAPTURE_MODE_RELAXED, and in between the thread's own.
  bool is_pushed_;
};

} // namespace mjpegcl::cuda
