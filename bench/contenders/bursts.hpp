#pragma once

#include "contenders/contender.hpp"

namespace mjpegcl::bench {

enum class Start {
  warm, ///< One decoder takes all the clips.
  cold, ///< Each clip pays for a new decoder.
};

/// The candidate on short clips: it is drained after every `frames` frames.
Candidate in_bursts(const Candidate& candidate, std::size_t frames, Start start);

} // namespace mjpegcl::bench
