// Says where a frame's time goes, from the library's profile.
#pragma once

#include "clips/clip.hpp"
#include "measure/link.hpp"

#include <map>

namespace mjpegcl::bench {

/// Fills in the stages, the limit and the timeline, given the threads, the frames and the wall
/// time. `alone` has each stage's time for a frame with one batch in flight.
void tally_stages(std::span<const StageRun> runs, const std::map<Stage, Seconds>& alone,
                  Accounting& accounting);

/// Profiles a round with batches overlapped, and one with a single batch in flight. These are not
/// the timed rounds, since profiling has a cost.
Accounting account_for(const Clip& clip, Options options, Seconds round, const Device& device,
                       const std::optional<LinkRates>& link);

} // namespace mjpegcl::bench
