#include "input/time/part_clock.hpp"

#include "input/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace mjpegcl::input {

using std::chrono::microseconds;

namespace {

microseconds saturating_sum(microseconds time, microseconds step) {
  return time + std::min(step, microseconds::max() - time);
}

} // namespace

bool is_part_header(std::string_view text) {
  const std::string fields = lowercase(text);
  return text.starts_with("--") || text.starts_with("\r\n--") ||
         fields.find("content-type:") != fields.npos ||
         fields.find("content-length:") != fields.npos;
}

std::optional<microseconds> part_timestamp(std::string_view header) {
  constexpr std::string_view name = "x-timestamp:";
  const std::size_t at = lowercase(header).rfind(name);
  if (at == header.npos) return {};
  std::string_view value = header.substr(at + name.size());
  value.remove_prefix(std::min(value.find_first_not_of(" \t"), value.size()));
  double number = 0;
  const auto [end, error] =
      std::from_chars(value.data(), value.data() + value.size(), number, std::chars_format::fixed);
  // Some servers send zero for every frame.
  if (error != std::errc{} || !std::isfinite(number) || number <= 0) return {};

  // A number with a decimal point is in seconds. A whole number is used only if it is so large that
  // it must count milliseconds or a finer unit from 1970: as seconds, it would be past the year
  // 5000.
  constexpr double too_many_seconds = 1e11;
  const bool has_point = value.substr(0, end - value.data()).find('.') != std::string_view::npos;
  if (!has_point && number < too_many_seconds) return {};
  while (number >= too_many_seconds) number /= 1000;
  return microseconds{std::llround(number * 1e6)};
}

std::int64_t PartClock::stamp(std::string_view header) {
  const Clock::time_point arrival = Clock::now();
  const std::optional<microseconds> stated = part_timestamp(header);
  const bool goes_forward = stated && latest_stated_ && *stated > latest_stated_->value;
  // Stamps that stand still or go back are too coarse, or wrongly written.
  if (is_live_ && stated && latest_stated_ && !goes_forward) trusts_stamps_ = false;

  if (goes_forward && trusts_stamps_) {
    const microseconds elapsed = *stated - latest_stated_->value;
    step_ = elapsed / (frames_ - latest_stated_->frame);
    time_ = std::max(time_, saturating_sum(latest_stated_->time, elapsed));
  } else if (frames_ != 0) {
    if (is_live_) step_ = std::chrono::ceil<microseconds>(arrival - latest_arrival_);
    time_ = saturating_sum(time_, step_);
  }
  if (stated && (!latest_stated_ || *stated != latest_stated_->value))
    latest_stated_ = {*stated, time_, frames_};
  latest_arrival_ = arrival;
  ++frames_;
  return time_.count();
}

} // namespace mjpegcl::input
