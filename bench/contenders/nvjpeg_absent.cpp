#include "contenders/nvjpeg.hpp"

namespace mjpegcl::bench {

std::string nvjpeg_status() {
  return "not in this build";
}

Entry nvjpeg_entry(const Clip&, const Options&, NvjpegBackend, bool) {
  return {};
}

} // namespace mjpegcl::bench
