#include <mjpegcl/timeline.hpp>

#include <gmock/gmock.h>

#include <random>

namespace mjpegcl::test {
namespace {

using testing::ElementsAre;

std::vector<std::uint64_t> slots_of(Timeline& timeline, const std::vector<double>& times,
                                    std::optional<double> end = {}) {
  std::vector<std::uint64_t> slots;
  for (const double time : times) {
    timeline.push(time);
    while (timeline.can_place()) slots.push_back(timeline.place());
  }
  timeline.finish(end);
  while (timeline.can_place()) slots.push_back(timeline.place());
  return slots;
}

TEST(Timeline, LeavesAStallEmptyAndSpreadsABurst) {
  Timeline stalled{10};
  EXPECT_THAT(slots_of(stalled, {0, 0.1, 0.4, 0.5, 0.6}, 1), ElementsAre(0, 1, 4, 5, 6));
  EXPECT_EQ(stalled.length(), 10);
  Timeline bursting{10};
  EXPECT_THAT(slots_of(bursting, {0, 0.1, 0.4, 0.41, 0.42}, 0.5), ElementsAre(0, 1, 2, 3, 4));
  EXPECT_EQ(bursting.length(), 5);
}

TEST(Timeline, PlacesAFrameAtOnceUnlessAGapIsAheadOfIt) {
  Timeline timeline{10};
  timeline.push(0);
  ASSERT_TRUE(timeline.can_place());
  timeline.place();
  timeline.push(0.5);
  EXPECT_FALSE(timeline.can_place());
  EXPECT_EQ(timeline.place(), 5);
}

TEST(Timeline, ShortensAGapPastTheLimitAndKeepsLaterOnes) {
  Timeline timeline{1, 3};
  EXPECT_THAT(slots_of(timeline, {0, 1e15, 1e15 + 3}), ElementsAre(0, 4, 7));
  EXPECT_EQ(timeline.shortened_gaps(), 1);
}

TEST(Timeline, IsNotMisledByOneWrongTimestamp) {
  for (const double wrong : {-500.0, 500.0}) {
    Timeline timeline{1};
    EXPECT_THAT(slots_of(timeline, {0, 1, wrong, 3, 6}), ElementsAre(0, 1, 2, 3, 6)) << wrong;
  }
}

TEST(Timeline, GoesOnAfterTheClockIsReset) {
  Timeline timeline{1};
  EXPECT_THAT(slots_of(timeline, {0, 1, 2, -98, -97, -94}), ElementsAre(0, 1, 2, 3, 4, 7));
  EXPECT_EQ(timeline.clock_resets(), 1);
  Timeline by_little{10};
  EXPECT_THAT(slots_of(by_little, {0, 0.1, 0.2, 0.3, 0, 0.1, 0.2}),
              ElementsAre(0, 1, 2, 3, 4, 5, 6));
  EXPECT_EQ(by_little.lateness(), 0);
}

TEST(Timeline, NeedsNoRepeatsForFramesThatAreOnlyDelayed) {
  std::mt19937 random{1};
  for (int round = 0; round < 50; ++round) {
    std::vector<double> times{0};
    for (int number = 1; number < 500; ++number) {
      const double delay = random() % 100 == 0 ? static_cast<double>(random() % 200) / 100 : 0;
      times.push_back(std::min(std::max(number / 25.0 + delay, times.back()), 19.99));
    }
    Timeline timeline{25};
    EXPECT_EQ(slots_of(timeline, times, 20).back(), 499);
    EXPECT_EQ(timeline.length(), 500);
  }
}

} // namespace
} // namespace mjpegcl::test
