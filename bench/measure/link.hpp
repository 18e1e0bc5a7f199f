// The link between host and device.
#pragma once

#include "measure/device.hpp"
#include "measure/results.hpp"

namespace mjpegcl::bench {

/// Bytes a second, at the median, from and to pinned memory with nothing else on the link.
struct LinkRates {
  double upload = 0;
  double download = 0;
};

LinkRates measure_link(const Device& device);

/// Pinned, pageable and mapped memory, each way and both at once.
Race race_transfers(const Device& device, int rounds);

/// A frame's bytes up, an empty kernel, and its pixels down, for each way to wait.
Race race_round_trips(const Device& device, int rounds, Seconds round);

} // namespace mjpegcl::bench
