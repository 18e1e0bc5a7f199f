#include "input/time/part_clock.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace mjpegcl::input {
namespace {

using std::chrono::microseconds;

/// What follows the last `name` in `text`, in whatever case. `name` is in lower case.
std::optional<std::string_view> after_field_name(std::string_view text, std::string_view name) {
  const auto found = std::ranges::find_end(text, name, {}, [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  });
  if (found.empty()) return {};
  return std::string_view{found.end(), text.end()};
}

} // namespace

bool is_part_header(std::string_view text) {
  return text.starts_with("--") || text.starts_with("\r\n--") ||
         after_field_name(text, "content-type:") || after_field_name(text, "content-length:");
}

std::optional<microseconds> part_timestamp(std::string_view header) {
  std::string_view value = after_field_name(header, "x-timestamp:").value_or("");
  value.remove_prefix(std::min(value.find_first_not_of(" \t"), value.size()));
  double number = 0;
  const auto [end, error] =
      std::from_chars(value.data(), value.data() + value.size(), number, std::chars_format::fixed);
  // Some servers send zero for every frame.
  if (error != std::errc{} || !std::isfinite(number) || number <= 0) return {};

  // With a decimal point it counts seconds. A whole number shows its unit only if it counts from
  // 1970, by its size: in seconds it would be past the year 5000.
  constexpr double too_many_seconds = 1e11;
  const bool has_point = std::find(value.data(), end, '.') != end;
  if (!has_point && number < too_many_seconds) return {};
  while (number >= too_many_seconds) number /= 1000;
  return microseconds{std::llround(number * 1e6)};
}

std::int64_t PartClock::stamp(std::string_view header) {
  const Clock::time_point arrival = Clock::now();
  const std::optional<microseconds> stated = part_timestamp(header);
  if (latest_arrival_) {
    if (stated && latest_stated_ && *stated > *latest_stated_) {
      step_ = *stated - *latest_stated_;
    } else if (is_live_) {
      step_ = std::chrono::ceil<microseconds>(arrival - *latest_arrival_);
    }
    time_ += std::min(step_, microseconds::max() - time_);
  }
  latest_arrival_ = arrival;
  latest_stated_ = stated;
  return time_.count();
}

} // namespace mjpegcl::input
