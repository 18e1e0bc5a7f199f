// What the main run found, in a few plain sentences.
#pragma once

#include "measure/results.hpp"

namespace mjpegcl::bench {

/// One way to receive the frames of a clip, flat out.
struct Outcome {
  Race race{};
  /// What holds each route of ours back, by the name of its series, as far as it was profiled.
  std::map<std::string, std::string> limits{};
};

struct Findings {
  std::string clip{};
  std::optional<Outcome> to_device{};
  std::optional<Outcome> to_host{};
  /// From nothing to an open device. Unset if there is no device, or only a CPU.
  std::optional<Seconds> gpu_opening{};
};

/// The fastest way, by how much, what limits it, and from how many frames a GPU pays. A sentence is
/// left out if its figures were not measured.
std::vector<std::string> verdict(const Findings& findings);

} // namespace mjpegcl::bench
