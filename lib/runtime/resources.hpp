// How much of the machine this process may use.
#pragma once

#include <cstddef>
#include <filesystem>

namespace mjpegcl::runtime {

/// The cores that this process may run on.
int usable_cores();

/// The least of the machine's memory, the container's limit, and what `ulimit -v` and `ulimit -d`
/// still leave.
std::size_t usable_memory();

/// The lowest memory limit of the process's control group and its ancestors, in either version of
/// the interface. SIZE_MAX if there is none. `root` is where /proc and /sys are.
std::size_t control_group_memory(const std::filesystem::path& root = "/");

} // namespace mjpegcl::runtime
