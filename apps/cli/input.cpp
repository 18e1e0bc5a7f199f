#include "input.hpp"

#include "signals.hpp"

#include <fmt/core.h>

#include <cmath>
#include <future>

namespace mjpegcl::cli {

std::string Origin::describe() const {
  return fmt::format("{}: frame {} (byte {})", *file, number, offset);
}

Input::Input(std::span<const std::string> names, const Settings& settings)
    : reader_{names, settings.reader}, selection_{settings.selection} {
  const StreamInfo& stream = info();
  if (stream.time_base && stream.frame_rate) {
    slots_per_tick_ = 1.0 * stream.time_base->numerator / stream.time_base->denominator *
                      stream.frame_rate->numerator / stream.frame_rate->denominator /
                      static_cast<double>(selection_.every);
  }
}

std::optional<Job> Input::next() {
  while (taken_ != selection_.limit && !reading_is_stopped()) {
    auto packet = reader_.next();
    if (!packet) {
      missing_ = reader_.missing_frames();
      const auto duration = info().duration;
      if (duration && missing_ == 0 && !reading_is_stopped()) pass_time(*duration);
      break;
    }
    const std::uint64_t number = read_++;
    if (number < selection_.skip || (number - selection_.skip) % selection_.every != 0) continue;

    if (!file_ || file_index_ != reader_.file_index()) {
      file_index_ = reader_.file_index();
      const auto& files = info().files;
      file_ = std::make_shared<std::string>(files.empty() ? info().name : files[file_index_]);
    }
    if (taken_++ == 0 && (number != 0 || !info().duration))
      slot_at_time_zero_ = -static_cast<double>(packet->timestamp) * slots_per_tick_;
    pass_time(packet->timestamp);
    Origin origin{file_, number, packet->tag, next_slot_++};
    return Job{std::move(*packet), std::move(origin)};
  }
  return {};
}

void Input::pass_time(std::int64_t timestamp) {
  const double time = static_cast<double>(timestamp) * slots_per_tick_;
  // A frame that is only late, by up to three quarters of a slot, leaves no gap.
  double gap = std::floor(slot_at_time_zero_ + time + 0.25) - static_cast<double>(next_slot_);
  if (gap > longest_gap) {
    slot_at_time_zero_ -= gap - longest_gap;
    gap = longest_gap;
    ++shortened_gaps_;
  }
  if (gap > 0) next_slot_ += static_cast<std::uint64_t>(gap);
}

std::optional<std::uint64_t> Input::expected_frames() const {
  const auto count = info().frame_count;
  if (!count) return selection_.limit;
  const std::uint64_t rest = *count - std::min(*count, selection_.skip);
  return std::min((rest + selection_.every - 1) / selection_.every,
                  selection_.limit.value_or(rest));
}

std::pair<Input, Decoder> open_side_by_side(const Settings& settings) {
  auto input = std::async(std::launch::async, [&] { return Input{settings.inputs, settings}; });
  try {
    Decoder decoder{settings.decoder};
    return {input.get(), std::move(decoder)};
  } catch (...) {
    stop_reading();
    throw;
  }
}

} // namespace mjpegcl::cli
