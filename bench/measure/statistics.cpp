#include "measure/statistics.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>

#include <algorithm>
#include <cmath>

namespace mjpegcl::bench {
namespace {

using boost::math::statistics::mean;
using boost::math::statistics::sample_variance;

Interval confidence_interval(double centre, double standard_error, double degrees_of_freedom) {
  const double reach =
      standard_error * quantile(boost::math::students_t{degrees_of_freedom}, 0.975);
  return {centre - reach, centre + reach};
}

double variance_of_mean(Samples samples) {
  return sample_variance(samples.begin(), samples.end()) / samples.size();
}

double mean_of(Samples samples) {
  return mean(samples.begin(), samples.end());
}

std::vector<double> logarithms(Samples samples) {
  std::vector<double> result;
  for (const double sample : samples) result.push_back(std::log(sample));
  return result;
}

} // namespace

double percentile(Samples samples, double percent) {
  std::vector<double> sorted{samples.begin(), samples.end()};
  std::ranges::sort(sorted);
  const double rank = percent / 100 * (sorted.size() - 1);
  const auto below = static_cast<std::size_t>(rank);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], rank - below);
}

Summary summarize(Samples samples) {
  Summary summary{.mean = mean_of(samples),
                  .minimum = percentile(samples, 0),
                  .p5 = percentile(samples, 5),
                  .median = percentile(samples, 50),
                  .p95 = percentile(samples, 95),
                  .p99 = percentile(samples, 99),
                  .maximum = percentile(samples, 100)};
  if (samples.size() > 1) {
    summary.deviation = std::sqrt(sample_variance(samples.begin(), samples.end()));
    summary.interval = confidence_interval(summary.mean, std::sqrt(variance_of_mean(samples)),
                                           samples.size() - 1.0);
    // With few samples Student's interval can reach below zero, where no rate or time lies.
    if (summary.minimum >= 0) summary.interval->low = std::max(summary.interval->low, 0.0);
  }
  return summary;
}

std::vector<std::size_t> histogram(Samples samples, const Interval& range, std::size_t bins) {
  std::vector<std::size_t> counts(bins);
  const double width = range.high - range.low;
  for (const double sample : samples) {
    const double bin = width > 0 ? (sample - range.low) / width * bins : 0;
    ++counts[static_cast<std::size_t>(std::clamp(bin, 0.0, bins - 1.0))];
  }
  return counts;
}

std::optional<Welch> welch_test(Samples first, Samples second) {
  if (first.size() < 2 || second.size() < 2) return std::nullopt;
  const double first_variance = variance_of_mean(first);
  const double second_variance = variance_of_mean(second);
  const double variance = first_variance + second_variance;
  if (variance <= 0) return std::nullopt;

  const double difference = mean_of(first) - mean_of(second);
  const double t = difference / std::sqrt(variance);
  // The Welch-Satterthwaite equation.
  const double freedom = variance * variance /
                         (first_variance * first_variance / (first.size() - 1) +
                          second_variance * second_variance / (second.size() - 1));
  return Welch{t, freedom, 2 * cdf(boost::math::students_t{freedom}, -std::abs(t)),
               confidence_interval(difference, std::sqrt(variance), freedom)};
}

std::optional<Ratio> ratio(Samples numerator, Samples denominator) {
  for (const Samples side : {numerator, denominator})
    if (side.empty() || std::ranges::min(side) <= 0) return std::nullopt;
  const std::vector<double> above = logarithms(numerator);
  const std::vector<double> below = logarithms(denominator);
  Ratio result{std::exp(mean_of(above) - mean_of(below))};
  if (const std::optional<Welch> test = welch_test(above, below)) {
    result.interval = {std::exp(test->difference.low), std::exp(test->difference.high)};
    result.p_value = test->p_value;
  }
  return result;
}

} // namespace mjpegcl::bench
