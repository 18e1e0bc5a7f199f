#include "opencl/device.hpp"

#include "runtime/process.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <tuple>

namespace mjpegcl {
namespace opencl {
namespace {

bool can_run_kernels(const cl::Device& device) {
  const std::string version = device.getInfo<CL_DEVICE_VERSION>();
  return device.getInfo<CL_DEVICE_AVAILABLE>() != 0 &&
         device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() != 0 &&
         device.getInfo<CL_DEVICE_ENDIAN_LITTLE>() != 0 && version >= "OpenCL 1.2" &&
         device.getInfo<CL_DEVICE_TYPE>() != CL_DEVICE_TYPE_CUSTOM;
}

std::vector<cl_device_id> find_devices() {
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error&) {
    return {}; // The loader's way of saying that no driver is installed.
  }
  std::vector<cl_device_id> found;
  for (const cl::Platform& platform : platforms) {
    try {
      std::vector<cl::Device> devices;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
      for (const cl::Device& device : devices) {
        if (can_run_kernels(device)) found.push_back(device());
      }
    } catch (const cl::Error&) {
      continue; // A driver without its hardware must not hide the others.
    }
  }
  return found;
}

/// Asked once, since some drivers cannot be started by two threads at a time.
const std::vector<cl_device_id>& all_devices() {
  // These are never destroyed, so that they can be used while the process exits.
  static const auto& none = *new std::vector<cl_device_id>;
  if (driver_is_inherited()) return none;
  static const auto& found = *new std::vector<cl_device_id>{find_devices()};
  return found;
}

DeviceInfo describe(const cl::Device& device, int index) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  return {.index = index,
          .type = (type & CL_DEVICE_TYPE_GPU) != 0   ? DeviceType::gpu
                  : (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceType::cpu
                                                     : DeviceType::other,
          .name = device.getInfo<CL_DEVICE_NAME>(),
          .platform =
              cl::Platform{device.getInfo<CL_DEVICE_PLATFORM>()}.getInfo<CL_PLATFORM_NAME>(),
          .version = device.getInfo<CL_DEVICE_VERSION>(),
          .driver = device.getInfo<CL_DRIVER_VERSION>(),
          .compute_units = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
          .memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
          .shares_host_memory = device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != 0};
}

bool matches(const DeviceInfo& info, std::string_view choice) {
  return choice == "auto" || choice == std::to_string(info.index) ||
         (choice == "gpu" && info.type == DeviceType::gpu) ||
         (choice == "cpu" && info.type == DeviceType::cpu);
}

/// GPUs first, cards before integrated ones, then by size.
auto merit(const DeviceInfo& info) {
  return std::tuple{info.type == DeviceType::gpu, !info.shares_host_memory, info.compute_units};
}

} // namespace

Error translate(const cl::Error& error) {
  const cl_int status = error.err();
  const bool no_memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                         status == CL_OUT_OF_HOST_MEMORY || status == CL_OUT_OF_RESOURCES;
  return {no_memory ? ErrorCode::out_of_memory : ErrorCode::device_failure,
          fmt::format("{} failed with OpenCL status {}{}", error.what(), status,
                      no_memory ? " (out of memory or resources)" : "")};
}

Device::Device(cl::Context in_context, cl::Device handle, int index)
    : context{std::move(in_context)}, device{std::move(handle)}, info{describe(device, index)},
      max_allocation{device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()},
      sub_buffer_alignment{device.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8},
      max_work_group{std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                              device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().front())},
      local_memory{device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>()},
      has_nvidia_options{device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_compiler_options") !=
                         std::string::npos} {
  cl_uint registers = 0;
  if (has_nvidia_options && clGetDeviceInfo(device(), CL_DEVICE_REGISTERS_PER_BLOCK_NV,
                                            sizeof registers, &registers, nullptr) == CL_SUCCESS) {
    registers_in_group = registers;
  }
}

std::unique_lock<std::mutex> Device::lock_launches() const {
  static std::mutex process_wide;
  return needs_launch_lock() ? std::unique_lock{process_wide} : std::unique_lock<std::mutex>{};
}

bool Device::needs_launch_lock() const {
  return info.platform == "Portable Computing Language" && std::atoi(info.driver.c_str()) < 6;
}

std::optional<Device> open_device(std::string_view choice) {
  std::vector<DeviceInfo> candidates = devices();
  std::erase_if(candidates, [&](const DeviceInfo& info) { return !matches(info, choice); });
  if (candidates.empty()) {
    if (choice == "auto") return std::nullopt;
    throw Error{ErrorCode::no_device,
                fmt::format("there is no OpenCL device '{}'; {}", choice, describe_devices())};
  }
  const int index = std::ranges::max_element(candidates, {}, merit)->index;
  const cl::Device device{all_devices()[index]};
  return Device{cl::Context{device}, device, index};
}

std::string describe_devices() {
  std::string text;
  for (const DeviceInfo& info : devices()) {
    const char* type = info.type == DeviceType::gpu   ? "gpu"
                       : info.type == DeviceType::cpu ? "cpu"
                                                      : "other";
    text +=
        fmt::format("{} {} ({}): {}", text.empty() ? "there is" : ",", info.index, type, info.name);
  }
  if (driver_is_inherited()) return std::string{inherited_driver_hint};
  if (text.empty()) text = "no device is installed, so only the libjpeg route is there";
  if (nvidia_gpu_is_hidden()) text += fmt::format("; {}", hidden_gpu_hint);
  return text;
}

bool driver_is_inherited() {
  static const runtime::Origin first_use;
  return first_use.is_inherited();
}

bool nvidia_gpu_is_hidden() {
  std::error_code unreadable;
  return std::filesystem::exists("/dev/nvidiactl", unreadable) &&
         std::ranges::none_of(
             devices(), [](const DeviceInfo& info) { return info.platform.starts_with("NVIDIA"); });
}

} // namespace opencl

std::vector<DeviceInfo> devices() {
  return opencl::translating([] {
    std::vector<DeviceInfo> infos;
    for (cl_device_id device : opencl::all_devices()) {
      infos.push_back(opencl::describe(cl::Device{device}, static_cast<int>(infos.size())));
    }
    return infos;
  });
}

} // namespace mjpegcl
