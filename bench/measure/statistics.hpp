#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace mjpegcl::bench {

using Samples = std::span<const double>;

struct Interval {
  double low = 0;
  double high = 0;
};

struct Summary {
  double mean = 0;
  double minimum = 0;
  double p5 = 0;
  double median = 0;
  double p95 = 0;
  double p99 = 0;
  double maximum = 0;
  // These need two samples.
  std::optional<double> deviation{};  ///< Of the sample, with n - 1.
  std::optional<Interval> interval{}; ///< 95 % confidence in the mean, by Student's t.
};

/// There must be a sample.
Summary summarize(Samples samples);

/// Interpolates between the nearest ranks: definition 7 of Hyndman and Fan, R's default.
double percentile(Samples samples, double percent);

/// Counts in bins of equal width over `range`. Samples outside it count in the outer bins.
std::vector<std::size_t> histogram(Samples samples, const Interval& range, std::size_t bins);

/// Welch's unequal-variances test of the difference between two means.
struct Welch {
  double t = 0;
  double degrees_of_freedom = 0;
  double p_value = 1;    ///< Two-sided.
  Interval difference{}; ///< 95 % confidence.
};

/// Nothing if a side has only one sample, or neither varies.
std::optional<Welch> welch_test(Samples first, Samples second);

/// A ratio of geometric means. Its interval and p-value both come from Welch's test on the
/// logarithms, so they agree with each other, and with those of the inverse ratio.
struct Ratio {
  double value = 0;
  std::optional<Interval> interval{};
  std::optional<double> p_value{};
};

/// Nothing unless both sides have samples, all above zero.
std::optional<Ratio> ratio(Samples numerator, Samples denominator);

} // namespace mjpegcl::bench
