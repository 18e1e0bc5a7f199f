#pragma once

#include "contenders/contender.hpp"

namespace mjpegcl::bench {

/// mjpegcl, decoding into a ring of the app's own buffers, which are where `options.memory` says.
/// The clip's frames are all of one size.
Candidate destinations_candidate(const Clip& clip, const Options& options);

} // namespace mjpegcl::bench
