// Runs the program itself, briefly, and reads its JSON.
#include "clips/files.hpp"
#include "clips/film.hpp"
#include "contenders/programs.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace mjpegcl::bench {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Commands : public testing::Test {
protected:
  Commands() {
    save_clip(film({"small", 160, 120}, std::array{landscape(200, 150, 1)}, 3), 3, clip);
  }

  /// Every series must have samples.
  json run(Command arguments) const {
    arguments.insert(arguments.begin(), {BENCH_PROGRAM, "--json", folder / "out.json"});
    arguments.insert(arguments.end(), {"--rounds", "2", "--seconds", "0.005", "--rotate", "100kB"});
    run_program(arguments);
    json results = json::parse(read_file(folder / "out.json"));
    for (const json& race : results["races"])
      for (const json& series : race["series"])
        EXPECT_FALSE(series["samples"].empty()) << race["title"] << series;
    return results;
  }

  [[nodiscard]] static std::string refusal(const Command& command) {
    try {
      run_program(command);
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return "";
  }

  TemporaryFolder folder;
  std::string clip = folder / "small.mjpeg";
};

TEST_F(Commands, MainRunMeasuresEachRouteAtEachBoundary) {
  const json results =
      run({"-c", "device,host,libjpeg-route,libjpeg-1", clip, "--html", folder / "page.html"});
  ASSERT_EQ(results["races"].size(), 3);
  for (const json& race : results["races"]) {
    EXPECT_EQ(race["series"][0]["note"], "exact");
    EXPECT_EQ(race["series"][1]["note"], "exact");
  }
  EXPECT_EQ(results["races"][1]["ratios"].size(), 3);
  EXPECT_EQ(results["accountings"].size(), 5);
  EXPECT_THAT(read_file(folder / "page.html"), HasSubstr("queue 0"));
}

TEST_F(Commands, TheOutputAndThePageOpenWithTheVerdict) {
  run_program({BENCH_PROGRAM, clip, "-c", "libjpeg-route,libjpeg-1", "-b", "host", "--seconds",
               "0.005", "--rotate", "100kB", "--html", folder / "page.html", "--svg",
               folder / "chart.svg"},
              folder / "out");
  EXPECT_THAT(read_file(folder / "out"), testing::StartsWith("The fastest way to decode small"));
  const std::string page = read_file(folder / "page.html");
  EXPECT_LT(page.find("The fastest way to decode small"), page.find("<table>"));
  EXPECT_THAT(read_file(folder / "chart.svg"), HasSubstr("mjpegcl (libjpeg route)"));
}

// Version 0.1.0 wrote the file, with the same contenders on a clip of the same name.
TEST_F(Commands, TheJsonOfTheFirstReleaseServesAsABaseline) {
  const json results =
      run({"-c", "device,host,libjpeg-1", "--no-stages", clip, "--baseline", RELEASED_JSON});
  ASSERT_EQ(results["races"].size(), 3);
  for (const json& race : results["races"]) {
    const auto is_of_baseline = [](const json& ratio) { return ratio["against"] == "baseline"; };
    EXPECT_EQ(std::ranges::count_if(race["ratios"], is_of_baseline), race["series"].size());
  }
}

TEST_F(Commands, LadderIsExactOnEveryRung) {
  const json rungs = run({"ladder", clip})["races"][0]["series"];
  ASSERT_EQ(rungs.size(), 5);
  for (const json& rung : rungs) EXPECT_THAT(rung["note"], testing::StartsWith("exact"));
  EXPECT_THAT(rungs[0]["note"], HasSubstr("EXTRAPOLATED"));
}

TEST_F(Commands, Transfers) {
  EXPECT_EQ(run({"transfers"})["races"][0]["series"].size(), 9);
}

TEST_F(Commands, SweepRatesTheDefaults) {
  const json series = run({"sweep", clip, "--route", "host", "--batch", "8"})["races"][0]["series"];
  EXPECT_THAT(series[0]["note"], HasSubstr("% of the best"));
}

TEST_F(Commands, LiveAndMemory) {
  EXPECT_EQ(run({"live", clip})["races"][0]["unit"], "% of a core");
  EXPECT_EQ(run({"memory", clip})["races"].size(), 2);
}

TEST_F(Commands, SoakMixesInDamage) {
  const json results = run({"soak", clip, "--route", "host", "-n", "400", "--damage", "0.1"});
  EXPECT_THAT(results["races"][0]["series"][0]["note"], HasSubstr("took the libjpeg route"));
}

TEST_F(Commands, MatrixRunsWhatTheFilterMatches) {
  const json races =
      run({"matrix", clip, "--filter", "160x120: rgb24 to host|app's own|rgb24.*C API"})["races"];
  ASSERT_EQ(races.size(), 5);
  for (const json& race : races) EXPECT_EQ(race["ratios"].size(), 1);
}

TEST_F(Commands, MatrixTriesEachFeatureOnTheSmallInput) {
  const json races = run({"matrix", clip, "--filter", "160x120: (three|random|cameras)"})["races"];
  ASSERT_EQ(races.size(), 4);
  for (const json& race : races) {
    EXPECT_THAT(race["series"][0]["note"], testing::StartsWith("exact")) << race["title"];
    EXPECT_EQ(race["ratios"].size(), 1);
  }
}

TEST_F(Commands, ConditionsAreSetAgainstTheJobAtEase) {
  const json races = run({"conditions", clip, "--route", "device", "--batch", "4", "--filter",
                          "decoder.s memory|cut"})["races"];
  ASSERT_EQ(races.size(), 2);
  for (const json& race : races) {
    EXPECT_THAT(race["series"][0]["note"], testing::StartsWith("exact"));
    EXPECT_EQ(race["ratios"][0]["against"], "mjpegcl, the headline job");
  }
}

TEST_F(Commands, ConditionsSetTheShortestJobsAgainstTheirPeers) {
  const json races =
      run({"conditions", clip, "--route", "libjpeg", "--filter", "ten frames"})["races"];
  ASSERT_EQ(races.size(), 1);
  EXPECT_EQ(races[0]["series"][0]["note"], "exact");
  EXPECT_FALSE(races[0]["ratios"].empty());
}

TEST_F(Commands, OutputsAreCheckedAndSetAgainstTheFullFrame) {
  const json results =
      run({"outputs", clip, "--filter", "224x224 rgb24|tile", "--batch", "4", "--route", "host"});
  ASSERT_EQ(results["races"].size(), 2);
  for (const json& race : results["races"])
    EXPECT_THAT(race["series"][0]["note"], testing::StartsWith("exact"));
  EXPECT_EQ(results["races"][1]["ratios"].back()["against"], "mjpegcl, the headline job");
  EXPECT_THAT(results["accountings"].dump(), HasSubstr("\"resize\""));
}

TEST_F(Commands, NeverWritesOverAClip) {
  const std::string before = read_file(clip);
  EXPECT_THAT(refusal({BENCH_PROGRAM, clip, "--json", clip}), HasSubstr("is also an input"));
  EXPECT_EQ(read_file(clip), before);
}

TEST_F(Commands, NamesABaselineThatIsNone) {
  EXPECT_THAT(refusal({BENCH_PROGRAM, "--baseline", clip}), HasSubstr("small.mjpeg: not the JSON"));
}

} // namespace
} // namespace mjpegcl::bench
