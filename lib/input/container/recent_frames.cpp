#include "input/container/recent_frames.hpp"

#include <array>
#include <cmath>

namespace mjpegcl::input {
namespace {

/// Adds a value, and returns the median of the last few.
double running_median(std::deque<double>& values, double value) {
  // The median of seven ignores up to three outliers, such as stalls or damaged frames.
  std::array<double, 7> sorted{};
  if (values.size() == sorted.size()) values.pop_front();
  values.push_back(value);
  const auto middle = sorted.begin() + (values.size() - 1) / 2;
  std::nth_element(sorted.begin(), middle, std::copy(values.begin(), values.end(), sorted.begin()));
  return *middle;
}

std::uint64_t to_count(double frames) {
  return std::llround(std::clamp<double>(frames, 0, INT32_MAX));
}

} // namespace

void RecentFrames::learn(const Packet& frame) {
  signature_.learn(frame.data);
  usual_size_ = std::max<double>(running_median(sizes_, static_cast<double>(frame.data.size())),
                                 smallest_frame);
}

void RecentFrames::pass(const Packet& frame, bool follows_loss) {
  if (latest_ && !follows_loss && frame.timestamp > latest_->timestamp)
    usual_step_ = running_median(steps_, static_cast<double>(frame.timestamp - latest_->timestamp));
  latest_ = frame;
}

double RecentFrames::next_time() const {
  return latest_ ? static_cast<double>(latest_->timestamp) + usual_step_ : 0;
}

std::uint64_t RecentFrames::frames_in_bytes(std::uint64_t bytes) const {
  return to_count(static_cast<double>(bytes) / usual_size_);
}

std::uint64_t RecentFrames::frames_in_time(double ticks) const {
  return usual_step_ > 0 ? to_count(ticks / usual_step_) : 0;
}

std::uint64_t RecentFrames::frames_in_stray_bytes(Bytes stray, std::uint64_t bytes) const {
  const bool held_one = holds_frame_end(stray) || frames_in_bytes(2 * bytes) != 0;
  return std::max<std::uint64_t>(frames_in_bytes(bytes), held_one ? 1 : 0);
}

std::uint64_t RecentFrames::frames_merged_into_latest(const Packet& next) const {
  // Searching every packet would be slow, so only one that is clearly larger than usual is
  // searched.
  constexpr double clearly_larger = 1.25;
  if (!latest_ || static_cast<double>(latest_->data.size()) < clearly_larger * usual_size_)
    return 0;
  const std::size_t usual = std::max(signature_.count_in(next.data), fields_of(*latest_));
  const std::size_t found = signature_.count_in(latest_->data);
  return found <= usual ? 0 : (found - 1) / usual;
}

} // namespace mjpegcl::input
