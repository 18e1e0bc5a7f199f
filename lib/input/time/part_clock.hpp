// Gives times to the frames of a multipart body or an http camera.
#pragma once

#include <mjpegcl/reader.hpp>

namespace mjpegcl::input {

/// Whether the bytes ahead of a frame are a multipart boundary or a part's header fields.
bool is_part_header(std::string_view text);

/// The X-Timestamp among a part's header fields, if it has a usable one.
std::optional<std::chrono::microseconds> part_timestamp(std::string_view header);

/// Timestamps start at zero and never go back. Each step is that of the parts' own X-Timestamp if
/// that goes forward, and else the time between the frames' arrivals.
class PartClock {
public:
  static constexpr Ratio time_base{1, 1'000'000};

  /// Arrivals mean nothing unless `is_live`, and the step before is then taken again.
  explicit PartClock(bool is_live) : is_live_{is_live} {}

  /// The timestamp of the frame that has just arrived after `header`.
  std::int64_t stamp(std::string_view header);

private:
  using Clock = std::chrono::steady_clock;

  bool is_live_;
  std::optional<Clock::time_point> latest_arrival_;
  std::optional<std::chrono::microseconds> latest_stated_;
  std::chrono::microseconds step_{40'000}; ///< Until there is one: 25 frames a second.
  std::chrono::microseconds time_{};
};

} // namespace mjpegcl::input
