#pragma once

#include "contenders/contender.hpp"

namespace mjpegcl::bench {

/// libjpeg-turbo, a frame a thread. Each thread decodes over its last frame, and keeps no order.
Candidate libjpeg_candidate(const Clip& clip, const Options& options, int threads);

} // namespace mjpegcl::bench
