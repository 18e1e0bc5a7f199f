#include "input/time/frame_rate.hpp"

#include <mjpegcl/timeline.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace mjpegcl::input {
namespace {

/// Frames that come faster than usual for up to this many seconds are a burst: they were delayed in
/// transit, and arrived together. If it lasts longer, the camera itself has become faster.
constexpr double longest_burst = 0.5;
/// Few cameras take over 60 frames a second, so a step shorter than this many seconds belongs to a
/// burst.
constexpr double shortest_usual_period = 0.015;
/// A burst with longer steps may be a few shots that a camera took when something moved. Such
/// frames are moved by at most this many seconds to spread them out.
constexpr double longest_spread = 1;
/// A step of this many frame periods or more is a gap. Timestamps are rounded, and they jitter.
constexpr double shortest_gap = 1.75;
/// A step that differs from a period by at most this share of it counts as one period. That allows
/// for jitter, and stays well clear of half a period and of two.
constexpr double step_tolerance = 0.25;
/// A frame this many periods from its timestamp is still in place: half a period for rounding to a
/// slot, and one for a slot that its neighbour has taken.
constexpr double slack_periods = 1.5;

/// Some of the steps from one timestamp to the next, in ticks of the time base.
struct Steps {
  double count = 0;
  double sum = 0;
  double shortest = HUGE_VAL;
  double longest = 0;

  void add(double step) {
    ++count;
    sum += step;
    shortest = std::min(shortest, step);
    longest = std::max(longest, step);
  }
};

/// Returns the fraction in its lowest terms or, if those are too large, rounded to about five
/// digits.
Ratio to_ratio(double numerator, double denominator) {
  constexpr double largest_term = 1e6;
  if (std::max(numerator, denominator) < 0x1p53) {
    const auto common =
        static_cast<double>(std::gcd(std::llround(numerator), std::llround(denominator)));
    numerator /= common;
    denominator /= common;
  }
  if (std::max(numerator, denominator) <= largest_term)
    return {static_cast<int>(numerator), static_cast<int>(denominator)};
  constexpr double scale = 10'000;
  const auto term = [](double value) {
    return static_cast<int>(std::min(std::round(value * scale), 1e9));
  };
  const double value = numerator / denominator;
  const Ratio rounded = value >= 1 ? Ratio{term(value), term(1)} : Ratio{term(1), term(1 / value)};
  const int common = std::gcd(rounded.numerator, rounded.denominator);
  return {rounded.numerator / common, rounded.denominator / common};
}

class RateFinder {
public:
  RateFinder(std::span<const std::int64_t> timestamps, std::optional<std::int64_t> end,
             Ratio time_base, std::optional<Ratio> stated)
      : time_base_{time_base}, stated_{stated}, timestamps_{timestamps}, end_{end} {
    const auto add_step = [&](std::int64_t from, std::int64_t to) {
      const double step = static_cast<double>(to) - static_cast<double>(from);
      if (step < 0) return; // The clock was reset.
      steps_.push_back(step);
      all_.add(step);
    };
    for (std::size_t index = 1; index < timestamps.size(); ++index)
      add_step(timestamps[index - 1], timestamps[index]);
    if (end) add_step(timestamps.back(), *end);
    std::ranges::sort(steps_);
  }

  [[nodiscard]] std::optional<Ratio> find() const {
    if (all_.sum == 0) return stated_;
    if (stated_rate_holds()) return stated_;
    if (const auto rate = steady_rate()) return rate;
    const Ratio mean = rate_of(all_);
    return fits(mean.value()) ? mean : lowest_fitting_rate(mean.value());
  }

private:
  [[nodiscard]] bool stated_rate_holds() const {
    if (!stated_) return false;
    // A quarter of the steps at the stated rate is enough, because a camera that drops frames may
    // leave far more gaps than regular steps.
    const Steps own = steps_near(period_of(stated_->value()));
    return own.count >= all_.count / 4 && rate_of(own) == stated_ &&
           !(have_burst_spacing(own) && are_bursts(own)) && fits(stated_->value());
  }

  [[nodiscard]] std::optional<Ratio> steady_rate() const {
    const Steps usual = steps_near(median_step());
    if (usual.sum == 0 || are_bursts(usual)) return {};
    const double gaps = gaps_among(usual);
    // A rate is steady if three steps in four have it. Two stalls are not counted against it, so
    // that a short clip can have them too.
    if (usual.count < 0.75 * (all_.count - std::min(gaps, 2.0))) return {};
    // With jitter and no gap to fill, any rate above the mean would only add repeats.
    const bool has_jitter = all_.count - usual.count > 2;
    if (has_jitter && gaps == 0 && usual.sum / usual.count < all_.sum / all_.count) return {};
    const Ratio rate = rate_of(usual);
    return fits(rate.value()) ? std::optional{rate} : std::nullopt;
  }

  [[nodiscard]] Ratio lowest_fitting_rate(double too_low) const {
    const double shortest_step = *std::ranges::upper_bound(steps_, 0.0);
    const double highest = std::max(1 / shortest_step / time_base_.value(), too_low);
    double enough = too_low;
    while (enough < highest && !fits(enough)) too_low = std::exchange(enough, 2 * enough);
    // Six steps of bisection narrow a factor of two down to under 2%.
    constexpr int halvings = 6;
    for (int round = 0; round < halvings; ++round) {
      const double middle = (too_low + enough) / 2;
      (fits(middle) ? enough : too_low) = middle;
    }
    // If the fastest stretch of frames has a steady rate near the one found, use that rate. Its
    // frames then get one slot each, evenly.
    const Steps fastest = steps_between(period_of(enough) / 1.5, period_of(enough) * 1.1);
    if (fastest.sum > 0 && fits(rate_of(fastest).value())) return rate_of(fastest);
    return enough >= 1 ? to_ratio(std::ceil(enough), 1) : to_ratio(1, std::floor(1 / enough));
  }

  /// Whether a Timeline at this rate ends on time, and keeps every frame near its timestamp. Only
  /// the frames of a burst may move far.
  [[nodiscard]] bool fits(double rate) const {
    const double slack = slack_periods / rate;
    const double farthest =
        std::max(longest_spread, slack_periods * median_step() * time_base_.value());
    Timeline timeline{rate};
    std::size_t placed = 0;
    std::size_t first_moved = 0; // The first frame of the latest run of frames that were all moved.
    const auto place_all_that_can_be = [&] {
      for (; timeline.can_place(); ++placed) {
        timeline.place();
        const double moved = std::abs(timeline.lateness());
        if (moved > farthest && !has_burst_spacing(placed)) return false;
        if (moved <= slack) {
          first_moved = placed + 1;
        } else if (seconds_at(timestamps_[placed]) - seconds_at(timestamps_[first_moved]) >
                   longest_burst) {
          return false;
        }
      }
      return true;
    };
    for (const std::int64_t timestamp : timestamps_) {
      timeline.push(seconds_at(timestamp));
      if (!place_all_that_can_be()) return false;
    }
    timeline.finish(end_ ? std::optional{seconds_at(*end_)} : std::nullopt);
    if (!place_all_that_can_be()) return false;
    return !end_ || timeline.clock_resets() != 0 ||
           static_cast<double>(timeline.length()) / rate <= seconds_at(*end_) + slack;
  }

  /// Whether these steps lie inside bursts, and so say nothing about the camera's rate.
  [[nodiscard]] bool are_bursts(const Steps& steps) const {
    const double runs = gaps_among(steps) + 1;
    // Bursts that come about once in `longest_spread`, or more often, can all be spread out.
    const bool recur_often =
        runs > 3 && all_.sum / runs * time_base_.value() <= 1.05 * longest_spread;
    return steps.sum / steps.count < all_.sum / all_.count / 2 &&
           steps.sum / runs * time_base_.value() < longest_burst &&
           (have_burst_spacing(steps) || recur_often);
  }

  [[nodiscard]] bool have_burst_spacing(const Steps& steps) const {
    return steps.sum / steps.count * time_base_.value() < shortest_usual_period;
  }

  /// Whether the step before or after a frame is as short as those in a burst.
  [[nodiscard]] bool has_burst_spacing(std::size_t frame) const {
    const auto step_to = [&](std::size_t to) {
      if (to == 0 || to == timestamps_.size()) return HUGE_VAL;
      return seconds_at(timestamps_[to]) - seconds_at(timestamps_[to - 1]);
    };
    return std::min(step_to(frame), step_to(frame + 1)) < shortest_usual_period;
  }

  /// Returns the rate of `steps`. It is rounded to the stated rate, a whole number or an NTSC rate
  /// (n x 1000/1001), if the timestamps cannot tell the difference.
  [[nodiscard]] Ratio rate_of(const Steps& steps) const {
    const double seconds = steps.sum * time_base_.value();
    const auto frames_off = [&](Ratio rate) {
      return std::abs(rate.value() * seconds - steps.count);
    };
    if (stated_ && frames_off(*stated_) < 0.5) return *stated_;
    const double rate = steps.count / seconds;
    const double jitter = std::min(2 * (steps.longest - steps.shortest) / period_of(rate), 0.5);
    if (rate >= 1) {
      for (const Ratio usual :
           {to_ratio(std::round(rate), 1), to_ratio(std::round(rate * 1.001) * 1000, 1001)}) {
        if (frames_off(usual) < jitter) return usual;
      }
    }
    return to_ratio(steps.count * time_base_.denominator, steps.sum * time_base_.numerator);
  }

  [[nodiscard]] Steps steps_between(double shortest, double longest) const {
    Steps found;
    for (const double step : steps_) {
      if (step >= shortest && step <= longest) found.add(step);
    }
    return found;
  }
  [[nodiscard]] Steps steps_near(double period) const {
    return steps_between((1 - step_tolerance) * period, (1 + step_tolerance) * period);
  }
  [[nodiscard]] double gaps_among(const Steps& usual) const {
    return steps_between(shortest_gap * usual.sum / usual.count, HUGE_VAL).count;
  }
  [[nodiscard]] double median_step() const { return steps_[(steps_.size() - 1) / 2]; }
  [[nodiscard]] double period_of(double rate) const { return 1 / rate / time_base_.value(); }
  [[nodiscard]] double seconds_at(std::int64_t timestamp) const {
    return (static_cast<double>(timestamp) - static_cast<double>(timestamps_.front())) *
           time_base_.value();
  }

  Ratio time_base_;
  std::optional<Ratio> stated_;
  std::span<const std::int64_t> timestamps_;
  std::optional<std::int64_t> end_;
  std::vector<double> steps_; ///< Sorted.
  Steps all_;
};

} // namespace

std::optional<Ratio> find_frame_rate(std::span<const std::int64_t> timestamps,
                                     std::optional<std::int64_t> end, Ratio time_base,
                                     std::optional<Ratio> stated) {
  if (timestamps.empty()) return stated;
  return RateFinder{timestamps, end, time_base, stated}.find();
}

} // namespace mjpegcl::input
