// Gives times to the frames of a multipart body or an http camera.
#pragma once

#include <mjpegcl/reader.hpp>

namespace mjpegcl::input {

/// Whether the bytes ahead of a frame are a multipart boundary or a part's header fields.
bool is_part_header(std::string_view text);

/// The X-Timestamp among a part's header fields, if it has a usable one.
std::optional<std::chrono::microseconds> part_timestamp(std::string_view header);

/// Timestamps start at zero and never go back. They follow the parts' own X-Timestamp as long as
/// that goes forward, and else the frames' arrivals.
class PartClock {
public:
  static constexpr Ratio time_base{1, 1'000'000};

  /// Arrival times are used only if `is_live`. Otherwise, a frame without a usable X-Timestamp
  /// repeats the previous step.
  explicit PartClock(bool is_live) : is_live_{is_live} {}

  /// The timestamp of the frame that has just arrived after `header`.
  std::int64_t stamp(std::string_view header);

private:
  using Clock = std::chrono::steady_clock;

  /// An X-Timestamp, and the time and number of the first frame that had it.
  struct Stamp {
    std::chrono::microseconds value;
    std::chrono::microseconds time;
    std::int64_t frame;
  };

  bool is_live_;
  bool trusts_stamps_ = true;
  std::int64_t frames_ = 0;
  Clock::time_point latest_arrival_;
  std::optional<Stamp> latest_stated_;
  /// The latest step between frames. It starts at 25 frames a second.
  std::chrono::microseconds step_{40'000};
  std::chrono::microseconds time_{};
};

} // namespace mjpegcl::input
