#pragma once

#include "contenders/contender.hpp"

namespace mjpegcl::bench {

/// mjpegcl, with the clip laid end to end in memory from Decoder::allocate_for_packets().
Candidate packet_memory_candidate(const Clip& clip, const Options& options);

} // namespace mjpegcl::bench
