#pragma once

#include <mjpegcl/export.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace mjpegcl {

enum class DeviceType { gpu, cpu, other };

using Uuid = std::array<std::uint8_t, 16>;

/// A value that describes an OpenCL device.
struct DeviceInfo {
  int index = -1; ///< In devices(); -1 for an adopted device.
  DeviceType type = DeviceType::other;
  std::string name{};
  std::string platform{};
  std::string version{}; ///< Of OpenCL.
  std::string driver{};
  int compute_units = 0;
  std::uint64_t memory_bytes = 0;
  bool shares_host_memory = false; ///< Buffers are mapped, so there is no upload or download.
  Uuid uuid{}; ///< The same as in Vulkan, OpenGL and CUDA. Zeros if the driver states none.
};

/// Every OpenCL device that can run the kernels. Any thread may call it.
MJPEGCL_API std::vector<DeviceInfo> devices();

} // namespace mjpegcl
