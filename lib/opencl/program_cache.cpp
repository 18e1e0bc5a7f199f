#include "opencl/program_cache.hpp"

#include <spdlog/logger.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>

namespace mjpegcl::opencl {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t digest_size = 16;

std::string digest(std::string_view bytes) {
  return fmt::format("{:0{}x}", std::hash<std::string_view>{}(bytes), digest_size);
}

// A cache file holds a digest and then the binary. The digest is checked because drivers crash on
// corrupt binaries.

std::optional<cl::Program> load(const Device& device, const std::string& flags,
                                const fs::path& path) {
  std::ostringstream stream;
  stream << std::ifstream{path, std::ios::binary}.rdbuf();
  const std::string_view file = stream.view();
  if (file.size() <= digest_size || !file.starts_with(digest(file.substr(digest_size)))) return {};
  try {
    const cl::Program::Binaries binaries{{file.begin() + digest_size, file.end()}};
    cl::Program program{device.context, {device.device}, binaries};
    program.build({device.device}, flags.c_str());
    return program;
  } catch (const cl::Error&) {
    return {};
  }
}

/// Another process sees the whole file or none.
std::error_code store(const cl::Program& program, const fs::path& path) {
  // An adopted context may have more devices, whose binaries are empty.
  cl::Program::Binaries binaries;
  try {
    binaries = program.getInfo<CL_PROGRAM_BINARIES>();
  } catch (const cl::Error&) { // A driver may need room in a cache of its own to make the binary.
    return std::make_error_code(std::errc::io_error);
  }
  const auto& bytes =
      *std::ranges::max_element(binaries, {}, [](const auto& binary) { return binary.size(); });
  const std::string_view binary{reinterpret_cast<const char*>(bytes.data()), bytes.size()};

  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) return error;
  const fs::path draft = fmt::format("{}.{:x}", path.string(), std::random_device{}());
  if (std::ofstream{draft, std::ios::binary} << digest(binary) << binary << std::flush) {
    fs::rename(draft, path, error);
  } else {
    error = std::make_error_code(std::errc::io_error);
  }
  std::error_code gone;
  fs::remove(draft, gone);
  return error;
}

} // namespace

fs::path default_cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache == '/') return fs::path{cache} / "mjpegcl";
  const char* home = std::getenv("HOME");
  return home != nullptr && *home == '/' ? fs::path{home} / ".cache/mjpegcl" : fs::path{};
}

cl::Program build_program(const Device& device, const std::string& source, const std::string& flags,
                          const fs::path& cache_folder, spdlog::logger& log) {
  const DeviceInfo& info = device.info;
  const fs::path path =
      cache_folder /
      (digest(info.platform + info.name + info.version + info.driver + flags + source) + ".bin");
  if (!cache_folder.empty()) {
    if (std::optional<cl::Program> cached = load(device, flags, path)) {
      log.debug("loaded the kernels from {}", path.string());
      return *cached;
    }
  }

  cl::Program program{device.context, source};
  try {
    program.build({device.device}, flags.c_str());
  } catch (const cl::Error& error) {
    throw Error{ErrorCode::device_failure,
                fmt::format("the kernels do not build for {}: {}\n{}", info.name,
                            translate(error).what(),
                            program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device.device))};
  }
  log.debug("compiled the kernels with {}\n{}", flags,
            program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device.device));
  if (!cache_folder.empty()) {
    if (const std::error_code error = store(program, path)) {
      log.info("cannot cache the kernels in {}: {}", cache_folder.string(), error.message());
    }
  }
  return program;
}

} // namespace mjpegcl::opencl
