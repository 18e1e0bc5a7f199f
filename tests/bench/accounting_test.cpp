#include "measure/accounting.hpp"

#include "clips/film.hpp"

#include <gmock/gmock.h>

namespace mjpegcl::bench {
namespace {

using namespace std::chrono_literals;

StageRun run(Stage stage, int track, std::chrono::milliseconds begin,
             std::chrono::milliseconds duration) {
  return {stage, track, Clock::time_point{begin}, duration};
}

Accounting tally(const std::vector<StageRun>& runs, const std::map<Stage, Seconds>& alone = {}) {
  Accounting accounting{.setup = {.threads = 4}, .frames = 1, .wall = 100ms};
  tally_stages(runs, alone, accounting);
  return accounting;
}

TEST(Accounting, OverlappingCommandsAreBusyOnce) {
  const Accounting accounting =
      tally({run(Stage::idct, 1, 20ms, 40ms), run(Stage::idct, 0, 0ms, 50ms),
             run(Stage::idct, 2, 25ms, 5ms), run(Stage::color, 0, 70ms, 20ms)});
  EXPECT_NEAR(accounting.stages[0].busy, 0.6, 1e-9);
  EXPECT_NEAR(accounting.stages[0].time.count(), 0.095, 1e-9);
  EXPECT_THAT(accounting.limit, testing::StartsWith("the kernels, busy 80 %"));
  EXPECT_THAT(accounting.limit, testing::EndsWith("'iqzz+idct'"));
}

TEST(Accounting, AKernelIsNotBlamedForItsNeighbours) {
  const Accounting accounting =
      tally({run(Stage::repair, 0, 0ms, 90ms), run(Stage::color, 1, 0ms, 50ms)},
            {{Stage::repair, 10ms}, {Stage::color, 40ms}});
  EXPECT_THAT(accounting.limit, testing::EndsWith("'color'"));
}

TEST(Accounting, CpuStagesAreSharedAmongTheThreads) {
  const Accounting accounting =
      tally({run(Stage::huffman, 0, 0ms, 100ms), run(Stage::huffman, 1, 0ms, 100ms),
             run(Stage::upload, 0, 0ms, 75ms), run(Stage::allocate, 0, 0ms, 100ms)});
  ASSERT_EQ(accounting.stages.size(), 2);
  EXPECT_NEAR(accounting.stages[0].busy, 0.5, 1e-9);
  EXPECT_THAT(accounting.limit, testing::StartsWith("the upload"));
}

TEST(Accounting, BlamesNoStageThatIsMostlyIdle) {
  EXPECT_THAT(tally({run(Stage::upload, 0, 0ms, 10ms)}).limit,
              testing::StartsWith("the waiting between stages"));
}

TEST(Accounting, EveryStageThatRanTookTime) {
  const Clip clip = film({"small", 160, 120}, std::array{landscape(200, 150, 1)}, 3);
  const Device device = Device::open({}).value();
  for (const auto& [route, unpacking] :
       {std::pair{Route::host, Stage::huffman}, std::pair{Route::device, Stage::find_blocks}}) {
    std::vector<Stage> stages;
    for (const StageAccount& account :
         account_for(clip, {.route = route}, 10ms, device, {}).stages) {
      stages.push_back(account.stage);
      EXPECT_GT(account.time.count(), 0) << name(account.stage);
      EXPECT_GT(account.alone.value().count(), 0) << name(account.stage);
    }
    EXPECT_THAT(stages, testing::IsSupersetOf(
                            {Stage::parse, Stage::unstuff, unpacking, Stage::idct, Stage::color}));
  }
}

} // namespace
} // namespace mjpegcl::bench
