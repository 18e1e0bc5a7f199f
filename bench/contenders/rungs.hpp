// The rungs of the ladder. Each takes dense coefficient blocks in pinned host memory to samples in
// pinned host memory, and differs from the one below in one thing.
#pragma once

#include "contenders/contender.hpp"
#include "measure/device.hpp"

namespace mjpegcl::bench {

/// From the bottom up. They all decode the clip's first frame over and over.
std::vector<Entry> ladder_rungs(const Clip& clip, const Device& device);

} // namespace mjpegcl::bench
