#pragma once

#include "contenders/contender.hpp"

namespace mjpegcl::bench {

/// mjpegcl through its C API, to rgb24. Of the options only the device and the memory count.
Candidate c_api_candidate(const Clip& clip, const Options& options);

} // namespace mjpegcl::bench
