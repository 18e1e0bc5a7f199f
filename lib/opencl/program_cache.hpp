#pragma once

#include "opencl/device.hpp"

#include <filesystem>

namespace spdlog {
class logger;
}

namespace mjpegcl::opencl {

/// $XDG_CACHE_HOME/mjpegcl or ~/.cache/mjpegcl; empty if there is no home.
std::filesystem::path default_cache_folder();

/// Builds a program, from a binary in `cache_folder` if there is a sound one, and else leaves one
/// there. A cache that is corrupt or unwritable costs only time. An empty folder means no cache.
/// Throws Error, with the compiler's log, if the source does not build.
cl::Program build_program(const Device& device, const std::string& source, const std::string& flags,
                          const std::filesystem::path& cache_folder, spdlog::logger& log);

} // namespace mjpegcl::opencl
