#include <mjpegcl/timeline.hpp>

#include <mjpegcl/error.hpp>

#include <algorithm>
#include <cmath>

namespace mjpegcl {

Timeline::Timeline(double rate, std::uint64_t longest_gap)
    // Past 2^52, a double no longer counts single slots.
    : rate_{rate}, longest_gap_{std::min(static_cast<double>(longest_gap), 0x1p52)} {
  if (!std::isnormal(rate) || rate < 0)
    throw Error{ErrorCode::invalid_argument, "a timeline's rate must be above zero"};
}

void Timeline::push(double seconds) {
  // A frame that is only late, by up to three quarters of a slot, leaves no gap.
  add_allowance(std::floor(seconds * rate_ + 0.25));
  waiting_.push_back(seconds * rate_);
}

void Timeline::finish(std::optional<double> end) {
  is_finished_ = true;
  if (!end) return;
  // The end is treated like one more frame, which needs no slot. It is rounded down, because part
  // of a slot is not worth a repeated frame.
  add_allowance(std::floor(*end * rate_ + 0.1));
  if (waiting_.empty()) pass_gap();
}

bool Timeline::can_place() const {
  return !waiting_.empty() && (is_finished_ || waiting_.size() >= lookahead || gap() <= 0);
}

std::uint64_t Timeline::place() {
  if (waiting_.empty()) throw Error{ErrorCode::invalid_argument, "no frame waits for a slot"};
  const double time = waiting_.front();
  waiting_.pop_front();
  const double behind = std::round(static_cast<double>(next_slot_) - (time + shift_));
  if (time < latest_time_ && behind > 0) {
    shift_ += behind;
    went_back_ += behind;
    // A step back of up to two slots is not a clock reset, but two frames whose times are swapped.
    if (time < latest_time_ - 2) ++clock_resets_;
  }
  latest_time_ = time;

  pass_gap();
  const std::uint64_t slot = next_slot_++;
  lateness_ = static_cast<double>(slot) - (time + shift_);
  if (allowances_.front().frame == placed_) allowances_.pop_front();
  ++placed_;
  if (waiting_.empty() && !allowances_.empty()) pass_gap(); // Only the end is left.
  return slot;
}

void Timeline::add_allowance(double slot) {
  const std::uint64_t frame = placed_ + waiting_.size();
  const double empty_slots = slot - static_cast<double>(frame);
  while (!allowances_.empty() && allowances_.back().empty_slots >= empty_slots)
    allowances_.pop_back();
  allowances_.push_back({frame, empty_slots});
}

/// How many more slots can stay empty now without making any waiting frame late.
double Timeline::gap() const {
  return allowances_.front().empty_slots + shift_ - static_cast<double>(next_slot_ - placed_);
}

void Timeline::pass_gap() {
  // A single timestamp that is far too early looks like a clock reset, followed by a gap of the
  // same length. In that case, undo the reset.
  if (went_back_ > 0 && gap() > went_back_ / 2) {
    shift_ -= went_back_;
    went_back_ = 0;
  }
  if (gap() > longest_gap_) {
    shift_ -= gap() - longest_gap_;
    ++shortened_gaps_;
  }
  next_slot_ += static_cast<std::uint64_t>(std::clamp(gap(), 0.0, longest_gap_));
}

} // namespace mjpegcl
