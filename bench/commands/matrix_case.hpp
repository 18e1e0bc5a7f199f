#pragma once

#include "contenders/contender.hpp"

namespace mjpegcl::bench {

/// One job of the matrix.
struct Case {
  std::string title;
  /// Ours, and then the peers of which the fastest races it. Called only if the case is to run.
  std::function<std::vector<Entry>(const Clip&)> line_up;
};

/// The CLI and the GStreamer element, as far as their programs are found.
std::vector<Case> program_cases(const Options& options);

} // namespace mjpegcl::bench
