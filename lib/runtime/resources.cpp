#include "runtime/resources.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <thread>

namespace mjpegcl::runtime {
namespace {

namespace fs = std::filesystem;

/// A file that is missing or that says "max" sets no limit.
std::size_t read_limit(const fs::path& file) {
  std::size_t limit = 0;
  return std::ifstream{file} >> limit ? limit : SIZE_MAX;
}

/// A container may see its own group as the root of the mount, so any level can be the real one.
std::size_t lowest_limit(fs::path folder, const fs::path& group, const char* file) {
  std::size_t lowest = read_limit(folder / file);
  for (const fs::path& part : group.relative_path()) {
    folder /= part;
    lowest = std::min(lowest, read_limit(folder / file));
  }
  return lowest;
}

std::size_t room_under(decltype(RLIMIT_AS) resource, std::size_t used) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return SIZE_MAX;
  return limit.rlim_cur - std::min<std::size_t>(used, limit.rlim_cur);
}

} // namespace

int usable_cores() {
  cpu_set_t cores;
  const bool known = sched_getaffinity(0, sizeof cores, &cores) == 0;
  return std::max(known ? CPU_COUNT(&cores) : static_cast<int>(std::thread::hardware_concurrency()),
                  1);
}

std::size_t usable_memory() {
  // In pages: the address space is the first number, and the data the sixth.
  std::size_t mapped = 0;
  std::size_t data = 0;
  std::size_t skipped = 0;
  std::ifstream{"/proc/self/statm"} >> mapped >> skipped >> skipped >> skipped >> skipped >> data;
  const std::size_t page = sysconf(_SC_PAGESIZE);
  return std::min({page * sysconf(_SC_PHYS_PAGES), control_group_memory(),
                   room_under(RLIMIT_AS, page * mapped), room_under(RLIMIT_DATA, page * data)});
}

std::size_t control_group_memory(const fs::path& root) {
  const fs::path mount = root / "sys/fs/cgroup";
  std::size_t lowest = SIZE_MAX;
  // Each line is "number:controllers:group". The line of version 2 names no controller.
  std::ifstream lines{root / "proc/self/cgroup"};
  for (std::string number, controllers, group; std::getline(lines, number, ':') &&
                                               std::getline(lines, controllers, ':') &&
                                               std::getline(lines, group);) {
    if (controllers.empty()) {
      lowest = std::min(lowest, lowest_limit(mount, group, "memory.max"));
    } else if (controllers.find("memory") != std::string::npos) {
      lowest = std::min(lowest, lowest_limit(mount / controllers, group, "memory.limit_in_bytes"));
    }
  }
  return lowest;
}

} // namespace mjpegcl::runtime
