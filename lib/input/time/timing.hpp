// Determines a stream's rate and duration while it is opened.
#pragma once

#include "input/source.hpp"

#include <deque>

namespace mjpegcl::input {

/// The timestamps of a stream's frames, from the first on.
struct Timestamps {
  std::vector<std::int64_t> values{};
  bool are_all = false;
  /// Whether the last packet was a loss. If so, the stated duration covers frames that are not
  /// there.
  bool end_in_loss = false;

  void add(const Packet& packet);
};

/// Reads up to `frames` frames of `source`, and keeps only their timestamps. A failure just ends
/// the survey early: the reader reports it when it gets there itself.
Timestamps survey(Source& source, std::uint64_t frames);

/// Adds packets to `ahead` until there are `most_frames`, or enough to estimate the rate from, or
/// `delay` is over, and notes their timestamps. Throws what the source throws.
void read_first_frames(Source& source, std::size_t most_frames, std::chrono::milliseconds delay,
                       std::deque<Packet>& ahead, Timestamps& timestamps);

/// Whether frames with these arrival times came too fast for a camera, and so are a recording.
bool arrived_all_at_once(const Timestamps& arrivals, Ratio time_base);

/// Replaces what the input states of its rate and length with what its timestamps show.
void derive_rate_and_duration(const Timestamps& timestamps, StreamInfo& info);

} // namespace mjpegcl::input
