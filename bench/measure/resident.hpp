#pragma once

#include <fstream>

#include <unistd.h>

namespace mjpegcl::bench {

/// The host memory that this process holds now.
inline double resident_megabytes() {
  std::size_t mapped_pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream{"/proc/self/statm"} >> mapped_pages >> resident_pages;
  return 1e-6 * resident_pages * sysconf(_SC_PAGESIZE);
}

} // namespace mjpegcl::bench
