#pragma once

#include "opencl/api.hpp"

#include <mjpegcl/devices.hpp>

#include <mutex>
#include <optional>
#include <string_view>

namespace mjpegcl {

struct AdoptedContext {
  cl::Context context;
  cl::Device device;
};

namespace opencl {

/// A device in a context, and the limits that it states.
struct Device {
  Device(cl::Context in_context, cl::Device handle, int index);

  cl::Context context;
  cl::Device device;
  DeviceInfo info;
  std::size_t max_allocation;
  std::size_t sub_buffer_alignment; ///< In bytes.
  std::size_t max_work_group;       ///< Along the first dimension.
  std::size_t local_memory;
  bool has_nvidia_options; ///< The extension cl_nv_compiler_options.
  // Only NVIDIA's driver states these two.
  std::size_t registers_in_group = 0;
  std::size_t nvidia_capability = 0; ///< The compute capability, such as 90 for 9.0.

  /// PoCL before 6 miscounts the users of a kernel that two queues of the process launch at once,
  /// and aborts. There, hold this from the first launch until the last has run; elsewhere it locks
  /// nothing. Little is lost, since one launch keeps all of PoCL's threads busy.
  [[nodiscard]] std::unique_lock<std::mutex> lock_launches() const;
  [[nodiscard]] bool needs_launch_lock() const;

  [[nodiscard]] bool has_extension(std::string_view name) const;
  [[nodiscard]] bool is_cpu() const { return info.type == DeviceType::cpu; }
};

/// Opens the device that Options::device names. Returns nothing if that is "auto" and there is
/// none, and throws Error if another one is not there.
std::optional<Device> open_device(std::string_view choice);

/// The devices as the end of an error message.
std::string describe_devices();

/// True in a child of fork() whose parent had used OpenCL. The driver's threads are gone there, so
/// any call might hang, and devices() lists nothing. The first call counts as a use of OpenCL.
bool driver_is_inherited();
inline constexpr const char* inherited_driver_hint =
    "OpenCL cannot be used after a fork() from a process that had used it";

} // namespace opencl
} // namespace mjpegcl
