#include "opencl/device.hpp"

#include "cuda/driver.hpp"
#include "memory/device_memory.hpp"
#include "runtime/process.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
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

/// NVIDIA's containers have its driver, but not the file that names it to the loader. So we ask the
/// driver itself for its platform (cl_khr_icd), which then works through the loader as usual.
void add_unlisted_nvidia_platform(std::vector<cl::Platform>& platforms) {
  const bool user_chose_drivers = std::getenv("OCL_ICD_VENDORS") != nullptr;
  if (user_chose_drivers || std::ranges::any_of(platforms, [](const cl::Platform& platform) {
        return platform.getInfo<CL_PLATFORM_NAME>().starts_with("NVIDIA");
      })) {
    return;
  }
  void* driver = dlopen("libnvidia-opencl.so.1", RTLD_NOW);
  if (driver == nullptr) return;
  using Lookup = void* CL_API_CALL(const char* name);
  const auto lookup = reinterpret_cast<Lookup*>(dlsym(driver, "clGetExtensionFunctionAddress"));
  const auto list = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(
      lookup != nullptr ? lookup("clIcdGetPlatformIDsKHR") : nullptr);
  cl_platform_id platform = nullptr;
  if (list != nullptr && list(1, &platform, nullptr) == CL_SUCCESS)
    platforms.emplace_back(platform);
}

std::vector<cl_device_id> find_devices() {
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error&) {
    platforms.clear(); // The loader's way of saying that no driver is installed.
  }
  add_unlisted_nvidia_platform(platforms);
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

bool lists_extension(const cl::Device& device, std::string_view name) {
  return device.getInfo<CL_DEVICE_EXTENSIONS>().find(name) != std::string::npos;
}

Uuid uuid_of(const cl::Device& device) {
  Uuid uuid{};
  if (lists_extension(device, "cl_khr_device_uuid")) {
    clGetDeviceInfo(device(), CL_DEVICE_UUID_KHR, uuid.size(), uuid.data(), nullptr);
  }
  return uuid;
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
          .shares_host_memory = device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != 0,
          .uuid = uuid_of(device)};
}

/// The GPU that a choice such as "cuda" or "cuda:1" names. Nothing for any other choice.
std::optional<Uuid> cuda_choice(std::string_view choice) {
  constexpr std::string_view numbered = "cuda:";
  if (choice != "cuda" && !choice.starts_with(numbered)) return std::nullopt;
  if (driver_is_inherited()) throw memory::cannot_share(inherited_driver_hint);
  if (choice == "cuda") return cuda::uuid_of(cuda::current_device());
  int ordinal = 0;
  const auto [end, error] =
      std::from_chars(choice.data() + numbered.size(), choice.data() + choice.size(), ordinal);
  if (error != std::errc{} || end != choice.data() + choice.size()) return std::nullopt;
  return cuda::uuid_of(ordinal);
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
      local_memory{device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>()}, has_nvidia_options{has_extension(
                                                                    "cl_nv_compiler_options")} {
  if (!has_nvidia_options) return;
  const auto attribute = [&](cl_device_info name) -> std::size_t {
    cl_uint value = 0;
    return clGetDeviceInfo(device(), name, sizeof value, &value, nullptr) == CL_SUCCESS ? value : 0;
  };
  registers_in_group = attribute(CL_DEVICE_REGISTERS_PER_BLOCK_NV);
  nvidia_capability = 10 * attribute(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                      attribute(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
}

bool Device::has_extension(std::string_view name) const {
  return lists_extension(device, name);
}

std::unique_lock<std::mutex> Device::lock_launches() const {
  static std::mutex process_wide;
  return needs_launch_lock() ? std::unique_lock{process_wide} : std::unique_lock<std::mutex>{};
}

bool Device::needs_launch_lock() const {
  return info.platform == "Portable Computing Language" &&
         std::strtol(info.driver.c_str(), nullptr, 10) < 6;
}

std::optional<Device> open_device(std::string_view choice) {
  const std::optional<Uuid> uuid = cuda_choice(choice);
  std::vector<DeviceInfo> candidates = devices();
  std::erase_if(candidates, [&](const DeviceInfo& info) {
    return info.uuid != uuid && !matches(info, choice);
  });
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
  if (driver_is_inherited()) return inherited_driver_hint;
  return text.empty() ? "no device is installed, so only the libjpeg route is there" : text;
}

bool driver_is_inherited() {
  static const runtime::Origin first_use;
  return first_use.is_inherited();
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
