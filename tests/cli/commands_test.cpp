// compare, check, info and devices.
#include "cli/program.hpp"
#include "compare/pixel_difference.hpp"
#include "input/muxer.hpp"

#include <nlohmann/json.hpp>

namespace mjpegcl::test {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;

class Commands : public InFolder {
protected:
  const std::vector<std::string> frames = clip(3, {.restart_interval = 2, .limited_range = true});
  const std::string good = write("good.mjpeg", join(frames));
  const std::string bad = write("bad.mjpeg", frames[0] + damaged(frames[1]) + lost(frames[2]));

  /// Expects that `answer` has the members of `expected`.
  static void expect_members(const Json& answer, const char* expected) {
    const Json members = Json::parse(expected);
    for (const auto& member : members.items())
      EXPECT_EQ(answer.at(member.key()), member.value()) << member.key();
  }
};

TEST_F(Commands, CompareTellsOfPixelsRoutesAndSpeed) {
  const Outcome outcome = run("compare good.mjpeg --json --route host");
  EXPECT_THAT(outcome, Exits(0, ""));
  const Json answer = Json::parse(outcome.out);
  expect_members(answer, R"({"frames": 3, "identical": 3, "largest_difference": 0, "psnr": null})");
  EXPECT_EQ(answer["routes"]["libjpeg"], 0);
  EXPECT_GT(answer["frames_per_second"]["mjpegcl"], 0);
  EXPECT_GT(answer["frames_per_second"]["libjpeg"], 0);
  EXPECT_THAT(run("compare good.mjpeg --route libjpeg").out, HasSubstr("libjpeg 3"));
}

TEST_F(Commands, CompareCountsDamagedFramesAndNeedsOneFrame) {
  expect_members(Json::parse(run("compare bad.mjpeg --json --route device -p yuv").out),
                 R"({"frames": 2, "identical": 2, "failed": 1,
                     "routes": {"host": 0, "device": 2, "libjpeg": 0}})");
  EXPECT_THAT(run("compare bad.mjpeg --skip 2"), Exits(1, "no frame could be decoded"));
}

TEST_F(Commands, CompareTellsOfAFrameThatOnlyLibjpegDecodes) {
  write("mixed.mjpeg", jpeg() + jpeg({.width = 1024, .height = 1024}));
  const Outcome outcome = run("compare mixed.mjpeg --memory-budget 1MB");
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.out,
              testing::ContainsRegex("frame 1 .*no picture .* against libjpeg-turbo's 1024x1024"));
}

// Pixels that differ can be tested only with frames that the decoder would never give.
TEST(PixelDifference, FindsTheFirstAndTheLargestDifference) {
  const auto picture = [](const Buffer& rgb) {
    return Frame{
        .status = Status::clean,
        .plane_count = 1,
        .planes = {{{.data = rgb.data(), .pitch = 7, .row_bytes = 6, .width = 2, .height = 2}}}};
  };
  const Buffer ours{1, 2, 3, 4, 5, 6, 0, 1, 2, 3, 4, 5, 6};
  const Buffer theirs{1, 2, 3, 4, 5, 6, 99, 1, 2, 3, 4, 7, 1};
  const auto errors = compare::pixel_difference(picture(ours), picture(theirs)).value();
  const compare::SampleDifference first = errors.first.value();
  EXPECT_EQ(std::tuple(first.x, first.y, first.ours, first.theirs), std::tuple(1, 1, 5, 7));
  EXPECT_EQ(std::tuple(errors.largest, errors.sum_of_squares, errors.samples),
            std::tuple(5, 29U, 12U));
  EXPECT_NEAR(errors.psnr(), 44.3, 0.01);
  EXPECT_FALSE(compare::pixel_difference({}, picture(theirs)));
}

TEST_F(Commands, CheckGoesOnPastBadFiles) {
  write("odd \"\xFF name", frames[0]);
  const Outcome outcome = run("check absent bad.mjpeg good.mjpeg odd* --json");
  EXPECT_EQ(outcome.status, 1);
  const Json files = Json::parse(outcome.out).at("files");
  ASSERT_EQ(files.size(), 4);
  EXPECT_THAT(files[0]["error"].get<std::string>(), HasSubstr("No such file"));
  expect_members(files[1], R"({"file": "bad.mjpeg", "clean": 1, "damaged": 1, "failed": 1})");
  EXPECT_EQ(files[1]["faults"][0]["offset"], frames[0].size());
  expect_members(files[2], R"({"clean": 3, "damaged": 0, "failed": 0, "error": null})");
  expect_members(files[3], R"({"clean": 1})");
}

TEST_F(Commands, CheckExitsWithTheWorstVerdict) {
  EXPECT_EQ(run("check good.mjpeg --route libjpeg").status, 0);
  const Outcome outcome = run("check bad.mjpeg good.mjpeg --route libjpeg");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.out, testing::StartsWith("bad.mjpeg: 1 clean, 1 damaged, 1 failed\n"));
  EXPECT_THAT(outcome.out, testing::EndsWith("good.mjpeg: 3 clean, 0 damaged, 0 failed\n"));
}

TEST_F(Commands, CheckWalksFoldersAndSaysWhatItPassesOver) {
  std::filesystem::create_directories("archive/2020/may");
  std::filesystem::create_directory_symlink("..", "archive/2020/up");
  write("archive/1.jpg", frames[0]);
  write("archive/2.jpg", frames[1]);
  write("archive/notes.txt", "words");
  write("archive/2020/may/clip.mjpeg", frames[0] + frames[1].substr(700) + frames[2]);
  const Outcome outcome = run("check archive --route libjpeg --json");
  EXPECT_EQ(outcome.status, 2);
  const Json answer = Json::parse(outcome.out);
  ASSERT_EQ(answer.at("files").size(), 2);
  expect_members(answer["files"][0], R"({"file": "archive", "clean": 2})");
  expect_members(
      answer["files"][1],
      R"({"file": "archive/2020/may/clip.mjpeg", "clean": 2, "failed": 0, "missing": 1})");
  expect_members(answer["files"][1]["faults"].at(0),
                 R"({"frame": 1, "status": "missing", "frames": 1})");
  EXPECT_EQ(answer.at("passed_over"), Json::parse(R"([
    {"file": "archive/2020/up", "reason": "a link to a folder"},
    {"file": "archive/notes.txt", "reason": "neither a JPEG nor a video"}])"));

  std::filesystem::create_directory("empty");
  EXPECT_EQ(run("check empty good.mjpeg --route libjpeg").status, 1);
}

TEST_F(Commands, CheckListsEveryFaultWhenAsked) {
  write(bad, join(std::vector(120, damaged(frames[0]))));
  const auto lines = [](const std::string& flags) {
    return std::ranges::count(run("check bad.mjpeg --route libjpeg " + flags).out, '\n');
  };
  EXPECT_EQ(lines(""), 12);
  EXPECT_EQ(lines("--all-faults"), 121);
}

#ifdef MJPEGCL_WITH_LIBAVFORMAT
TEST_F(Commands, CheckPassesOverAnotherCodecInAFolderButNotABrokenVideo) {
  std::filesystem::create_directory("archive");
  mux("archive/a.avi", {.packets = frames});
  mux("archive/b.avi", {.packets = frames, .codec = "mpeg4"});
  const Outcome outcome = run("check archive --route libjpeg");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("archive/b.avi: passed over: the video is mpeg4"));
  std::string ruined = read_file("archive/a.avi");
  write("archive/c.avi", ruined.replace(12, 500, 500, '\0'));
  EXPECT_EQ(run("check archive --route libjpeg").status, 1);
}

TEST_F(Commands, OnAMachineWithoutLibavformatOnlyContainersAreRefused) {
  // The loader gives up at an empty file that has the library's name.
  std::filesystem::create_directory("broken");
  for (int version = 58; version < 100; ++version)
    write("broken/libavformat.so." + std::to_string(version), "");
  write("broken/libcurl.so.4", "");
  const auto decode_without = [](const std::string& input) {
    return Script{"export LD_LIBRARY_PATH=broken:$LD_LIBRARY_PATH; " +
                  decode_command(input + " -f null")}
        .wait();
  };

  mux("a.avi", {.packets = frames});
  EXPECT_THAT(decode_without("a.avi"), Exits(1, "a.avi: it needs libavformat.so."));
  EXPECT_THAT(decode_without("http://127.0.0.1:1/"),
              Exits(1, "127.0.0.1:1/: it needs libcurl.so.4"));
  write("late.mjpeg", "junk" + join(frames));
  EXPECT_THAT(decode_without("late.mjpeg"), Exits(0, "3 frames"));
  std::filesystem::create_directory("photos");
  write("photos/a.jpg", frames[0]);
  write("photos/notes", "taken in May");
  EXPECT_THAT(decode_without("photos"), Exits(0, "1 frame"));
}

TEST_F(Commands, InfoDescribesSeveralInputsOneByOne) {
  for (const char* path : {"a.avi", "a.mov", "a.mkv", "a.nut"})
    mux(path, {.packets = frames, .rate = {10, 1}, .has_audio = true});
  const Outcome outcome = run("info absent a.avi a.mov a.mkv a.nut --route libjpeg --json");
  EXPECT_THAT(outcome, Exits(1, "absent: No such file"));
  const Json inputs = Json::parse(outcome.out).at("inputs");
  ASSERT_EQ(inputs.size(), 5);
  for (std::size_t index = 1; index < inputs.size(); ++index) {
    EXPECT_NEAR(inputs[index].at("duration").get<double>(), 0.3, 0.001) << index;
    expect_members(inputs[index], R"({"frames": 3, "track": 2})");
    expect_members(inputs[index].at("tracks").at(0), R"({"number": 1, "kind": "audio"})");
  }
  EXPECT_THAT(run("info a.mkv --track 1 --route libjpeg"), Exits(1, "track 1 is pcm"));
}
#endif

TEST_F(Commands, InfoDescribesTheStreamAndItsRoute) {
  expect_members(Json::parse(run("info good.mjpeg --route host --json").out),
                 R"({"container": "raw", "frames": 3, "frame_rate": null, "rotation": 0,
                     "width": 64, "height": 48, "sampling": "4:2:2", "range": "limited",
                     "restart_interval": 2, "route": "host"})");
  write("other.mjpeg", lost(frames[0]) + jpeg({.progressive = true}));
  EXPECT_THAT(run("info other.mjpeg --route host").out,
              testing::ContainsRegex("route +libjpeg: .*progressive"));
}

TEST_F(Commands, DevicesListsWhatTheLibraryFinds) {
  const std::vector<DeviceInfo> found = devices();
  ASSERT_FALSE(found.empty());
  EXPECT_THAT(run("devices").out, HasSubstr(found.back().name));
  EXPECT_EQ(Json::parse(run("devices --json").out).at("devices").size(), found.size());
}

} // namespace
} // namespace mjpegcl::test
