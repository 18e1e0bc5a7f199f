#pragma once

#include "contenders/contender.hpp"

namespace mjpegcl::bench {

/// mjpegcl on frames that it picks at random from the clip as a file in the page cache. It reads a
/// batch through mjpegcl::Clip and then decodes it, with no overlap between the two.
Candidate seeking_candidate(const Clip& clip, const Options& options);

} // namespace mjpegcl::bench
