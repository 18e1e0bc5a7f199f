#include "measure/statistics.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace mjpegcl::bench {
namespace {

// Hours of sleep gained with two drugs, from Student's "The probable error of a mean" (1908). The
// expected values are those that R prints for it, as its data set `sleep`.
constexpr std::array first_drug{0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0};
constexpr std::array second_drug{1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4};

TEST(Statistics, WelchsTestOfTheSleepData) {
  const Welch test = welch_test(first_drug, second_drug).value();
  EXPECT_NEAR(test.t, -1.8608, 5e-5);
  EXPECT_NEAR(test.degrees_of_freedom, 17.776, 5e-4);
  EXPECT_NEAR(test.p_value, 0.07939, 5e-6);
  EXPECT_NEAR(test.difference.low, -3.3654832, 5e-7);
  EXPECT_NEAR(test.difference.high, 0.2054832, 5e-7);
}

TEST(Statistics, IntervalOfThePairedSleepData) {
  std::array<double, first_drug.size()> gains{};
  std::ranges::transform(second_drug, first_drug, gains.begin(), std::minus{});
  const Summary summary = summarize(gains);
  EXPECT_NEAR(summary.mean, 1.58, 1e-12);
  EXPECT_NEAR(summary.deviation.value(), 1.229995, 5e-7);
  EXPECT_NEAR(summary.interval.value().low, 0.7001142, 5e-7);
  EXPECT_NEAR(summary.interval.value().high, 2.4598858, 5e-7);
}

TEST(Statistics, TheIntervalOfARateIsNeverNegative) {
  const Interval interval = summarize(std::array{60.0, 90.0}).interval.value();
  EXPECT_EQ(interval.low, 0);
  EXPECT_NEAR(interval.high, 75 + 12.7062 * 15, 1e-3);
}

TEST(Statistics, QuartilesOfTheSleepData) {
  std::vector<double> all{first_drug.begin(), first_drug.end()};
  all.insert(all.end(), second_drug.begin(), second_drug.end());
  for (const auto& [percent, value] :
       {std::pair{0, -1.6}, {25, -0.025}, {50, 0.95}, {75, 3.4}, {100, 5.5}})
    EXPECT_NEAR(percentile(all, percent), value, 1e-12) << percent;
}

// NumAcc4 of NIST's Statistical Reference Datasets, which defeats a sum of squares.
TEST(Statistics, SmallDeviationOfLargeValues) {
  std::vector<double> values{10000000.2};
  for (int pair = 0; pair < 500; ++pair) values.insert(values.end(), {10000000.1, 10000000.3});
  const Summary summary = summarize(values);
  EXPECT_NEAR(summary.mean, 10000000.2, 1e-7);
  EXPECT_NEAR(summary.deviation.value(), 0.1, 1e-7);
}

TEST(Statistics, RatioIsWelchsTestOfTheLogarithms) {
  std::array above = first_drug;
  std::array below = second_drug;
  for (auto* side : {&above, &below})
    for (double& value : *side) value = std::exp(value);
  const Ratio result = ratio(above, below).value();
  EXPECT_NEAR(std::log(result.value), -1.58, 1e-12);
  EXPECT_NEAR(std::log(result.interval.value().low), -3.3654832, 5e-7);
  EXPECT_NEAR(result.p_value.value(), 0.07939, 5e-6);
}

TEST(Statistics, ClaimsNothingThatTheSamplesCannotShow) {
  const std::array one{4.0};
  const std::array same{2.0, 2.0};
  EXPECT_FALSE(summarize(one).interval);
  EXPECT_FALSE(welch_test(same, same));
  EXPECT_DOUBLE_EQ(ratio(one, same).value().value, 2);
  EXPECT_FALSE(ratio(one, same).value().p_value);
  EXPECT_FALSE(ratio(one, {}));
  EXPECT_FALSE(ratio(one, std::array{0.0, 1.0}));
}

TEST(Statistics, HistogramLosesNoSample) {
  EXPECT_THAT(histogram(std::array{-5.0, 0.0, 0.9, 1.0, 4.0, 70.0}, {0, 4}, 4),
              testing::ElementsAre(3, 1, 0, 2));
  EXPECT_THAT(histogram(std::array{1.0, 1.0}, {1, 1}, 2), testing::ElementsAre(2, 0));
}

} // namespace
} // namespace mjpegcl::bench
