#include "input/time/timing.hpp"

#include "input/time/frame_rate.hpp"

#include <algorithm>
#include <cmath>

namespace mjpegcl::input {

void Timestamps::add(const Packet& packet) {
  end_in_loss = packet.loss.has_value();
  if (!packet.loss) values.push_back(packet.timestamp);
}

Timestamps survey(Source& source, std::uint64_t frames) {
  Timestamps timestamps;
  try {
    while (timestamps.values.size() < frames && !timestamps.are_all) {
      const auto packet = source.next();
      if (packet) timestamps.add(*packet);
      timestamps.are_all = !packet;
    }
  } catch (const Error&) {
    timestamps.end_in_loss = true;
  }
  return timestamps;
}

void read_first_frames(Source& source, std::size_t most_frames, std::chrono::milliseconds delay,
                       std::deque<Packet>& ahead, Timestamps& timestamps) {
  using Clock = std::chrono::steady_clock;
  using std::chrono::milliseconds;
  constexpr std::size_t most_bytes = std::size_t{64} << 20;
  // One second of frames is enough to even out their jitter. A slow camera is given longer, until
  // it has sent three frames.
  const milliseconds usual_delay = std::min(delay, milliseconds{1000});
  const milliseconds longest_delay = std::min<milliseconds>(delay, std::chrono::years{1});

  for (const Packet& packet : ahead) timestamps.add(packet);
  const Clock::time_point began = Clock::now();
  for (std::size_t bytes = 0; ahead.size() < most_frames && bytes < most_bytes;) {
    const auto deadline = began + (timestamps.values.size() > 2 ? usual_delay : longest_delay);
    if (!source.wait(deadline - Clock::now())) return;
    auto packet = source.next();
    timestamps.are_all = !packet;
    if (!packet) return;
    timestamps.add(*packet);
    bytes += packet->data.size();
    ahead.push_back(std::move(*packet));
  }
}

bool arrived_all_at_once(const Timestamps& arrivals, Ratio time_base) {
  constexpr double fastest_camera = 500; // Frames a second, over http.
  const std::vector<std::int64_t>& times = arrivals.values;
  // A camera may well begin with two or three frames that it had in its buffers.
  constexpr std::size_t most_buffered = 8;
  if (times.empty() || (times.size() <= most_buffered && !arrivals.are_all)) return false;
  const double seconds = static_cast<double>(times.back() - times.front()) * time_base.value();
  return seconds * fastest_camera <= static_cast<double>(times.size() - 1);
}

void derive_rate_and_duration(const Timestamps& timestamps, StreamInfo& info) {
  const std::vector<std::int64_t>& times = timestamps.values;
  if (times.empty()) return;
  std::optional<std::int64_t> end;
  if (timestamps.are_all && info.duration && !timestamps.end_in_loss &&
      info.start_time + *info.duration > times.back()) {
    end = info.start_time + *info.duration;
  }
  info.frame_rate = find_frame_rate(times, end, *info.time_base, info.frame_rate);
  if (!timestamps.are_all) return;

  info.frame_count = times.size();
  if (end) return;
  const double period =
      info.frame_rate ? 1 / info.frame_rate->value() / info.time_base->value() : 0;
  const double duration =
      static_cast<double>(times.back()) - static_cast<double>(info.start_time) + period;
  info.duration = std::llround(std::clamp(duration, 0.0, 0x1p61));
}

} // namespace mjpegcl::input
