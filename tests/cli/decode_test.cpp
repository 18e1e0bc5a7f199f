// `mjpegcl decode`: its options, and all the ways in which a run ends.
#include "cli/program.hpp"

#include <csignal>
#include <thread>

namespace mjpegcl::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

class Decode : public InFolder {
protected:
  const std::vector<std::string> frames = clip(6);
  const std::string file = write("clip.mjpeg", join(frames));

  [[nodiscard]] std::string pictures(std::initializer_list<int> numbers,
                                     const Options& options = {}) const {
    std::string bytes;
    for (const int number : numbers) bytes += pixels(frames.at(number), options);
    return bytes;
  }
  [[nodiscard]] std::string all_pictures() const { return pictures({0, 1, 2, 3, 4, 5}); }
};

TEST_F(Decode, GivesLibjpegsBytesOnEveryRoute) {
  for (const std::string route : {"host", "device", "libjpeg"}) {
    const Outcome outcome = run("decode clip.mjpeg -o - --threads 2 --batch 4 --route " + route);
    EXPECT_THAT(outcome, Exits(0, "routes: " + route + " 6\n"));
    EXPECT_TRUE(outcome.out == all_pictures()) << route;
  }
  EXPECT_THAT(run("decode clip.mjpeg -f null --route device"), Exits(0, "6 frames in"));
}

TEST_F(Decode, PassesPictureOptionsOn) {
  const std::pair<const char*, Options> cases[] = {
      {"-p bgra", {.format = PixelFormat::bgra}},
      {"-p nv12 --output-range limited",
       {.format = PixelFormat::nv12, .output_range = Range::limited}},
      {"-p yuv420p --scale 1/4", {.format = PixelFormat::yuv420p, .scale = 4}},
      {"--crop 21x9+6+3", {.crop = Rect{6, 3, 21, 9}}},
      {"--size 30x", {.size = {.width = 30}}},
      {"--size 40x40 --fit pad --filter lanczos",
       {.size = {40, 40}, .fit = Fit::pad, .filter = Filter::lanczos}},
      {"--matrix bt709", {.matrix = ColorMatrix::bt709}},
      {"--input-range limited", {.input_range = Range::limited}},
  };
  for (const auto& [flags, options] : cases)
    EXPECT_TRUE(decode("clip.mjpeg --limit 1 -o - "s + flags).out == pictures({0}, options))
        << flags;
}

TEST_F(Decode, DoesNotDecodeWhatItPassesOver) {
  write(file, damaged(frames[0]) + frames[1] + lost(frames[2]) + frames[3] + frames[4] + frames[5]);
  const Outcome outcome = decode("clip.mjpeg --skip 1 --every 2 --limit 2 -o -");
  EXPECT_THAT(outcome, Exits(0, "2 frames"));
  EXPECT_TRUE(outcome.out == pictures({1, 3}));
  EXPECT_THAT(decode("clip.mjpeg --skip 6 -f null"), Exits(1, "all of its 6 frames"));
}

TEST_F(Decode, SumsUpDamageOnce) {
  write(file, frames[0] + join(std::vector(30, damaged(frames[1]))) + lost(frames[2]));
  const Outcome outcome = decode("clip.mjpeg -f null");
  EXPECT_THAT(outcome, Exits(2, "clip.mjpeg: frame 1 (byte " + std::to_string(frames[0].size()) +
                                    ") is damaged: "));
  EXPECT_THAT(outcome.err, HasSubstr("30 damaged and 1 failed"));
  EXPECT_LE(std::ranges::count(outcome.err, '\n'), 12);
}

TEST_F(Decode, StrictStopsAheadOfTheFirstDamage) {
  write(file, frames[0] + frames[1] + damaged(frames[2]) + frames[3]);
  const Outcome outcome = decode("clip.mjpeg --strict -f ppm -o -");
  EXPECT_THAT(outcome, Exits(1, "frame 2"));
  EXPECT_TRUE(outcome.out == decode("clip.mjpeg --limit 2 -f ppm -o -").out);
}

TEST_F(Decode, NamesWhatIsWrongWithTheRequest) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "-o"},
      {"-o out.mp4", "out.mp4: the extension"},
      {"-o out.y4m -p rgb24", "y4m cannot hold rgb24"},
      {"-o absent/out.raw", "absent/out.raw: No such file"},
      {"-f null --scale 1/3", "--scale"},
      {"-f null --crop 5x5", "WxH+X+Y"},
      {"-f null --size x", "WxH"},
      {"-f null --size 20000x8", "16384"},
      {"-f null --fps 0", "--fps"},
      {"-f null --every 0", "--every"},
      {"-f null --skip -1", "--skip"},
      {"-f null --max-width 63", "63"},
      {"-f null --max-height 47", "47"},
      {"-f null --max-packet-bytes 700", "700"},
  };
  for (const auto& [flags, message] : cases)
    EXPECT_THAT(decode("clip.mjpeg "s + flags), Exits(1, message)) << flags;
  EXPECT_THAT(run("decode clip.mjpeg -f null --device 99"), Exits(1, "99"));
  EXPECT_THAT(run("devices rtsp://admin:secret@127.0.0.1"), Exits(1, " rtsp://127.0.0.1\n"));
}

TEST_F(Decode, RefusesAHugeFrameWithoutItsMemory) {
  std::string huge = frames[0];
  huge.replace(huge.find("\xFF\xC0") + 5, 4, "\xFA\0\xFA\0"s);
  EXPECT_THAT(decode(write("huge.jpg", huge) + " -o out.raw"), Exits(1, "16384"));
  EXPECT_FALSE(fs::exists("out.raw"));
}

TEST_F(Decode, ReplacesAFileOnlyWhenToldAndWithSomething) {
  write("out.raw", "precious");
  EXPECT_THAT(decode("clip.mjpeg -o out.raw"), Exits(1, "out.raw: already exists"));
  EXPECT_THAT(decode(write("bad", lost(frames[0])) + " -y -o out.raw"), Exits(1, "no frame"));
  EXPECT_EQ(read_file("out.raw"), "precious");
  EXPECT_THAT(decode("clip.mjpeg -y -o out.raw"), Exits(0, ""));
  EXPECT_TRUE(read_file("out.raw") == all_pictures());

  write("frame2.ppm", "precious");
  EXPECT_THAT(decode("clip.mjpeg -o frame%d.ppm"), Exits(1, "frame2.ppm: already exists"));
  EXPECT_EQ(read_file("frame2.ppm"), "precious");
  EXPECT_THAT(decode("clip.mjpeg -o /dev/null"), Exits(0, ""));
}

TEST_F(Decode, NeverReplacesAnInput) {
  fs::create_symlink(file, "soft.raw");
  fs::create_hard_link(file, "hard0");
  fs::create_directory("shots");
  fs::create_hard_link(file, "shots/a.jpg");
  for (const auto* words : {"clip.mjpeg -f raw -o ./clip.mjpeg", "clip.mjpeg -o soft.raw",
                            "clip.mjpeg -f ppm -o hard%d", "- -o hard0 <clip.mjpeg",
                            "clip.mjpeg -o - >>clip.mjpeg", "shots -o hard0"}) {
    EXPECT_THAT(decode("-y "s + words), Exits(1, "is also the input")) << words;
    EXPECT_EQ(read_file(file), join(frames));
  }
}

TEST_F(Decode, AFullDiskIsAnErrorAndLeavesWholeFrames) {
  for (const auto* format : {"raw", "png", "framemd5"}) {
    EXPECT_THAT(decode("clip.mjpeg --limit 1 -o /dev/full -f "s + format),
                Exits(1, "/dev/full: No space left"));
  }
  const auto capped = [](const char* blocks, const std::string& output) {
    return Script{"ulimit -f "s + blocks + "; " + decode_command("clip.mjpeg -o " + output)}.wait();
  };
  EXPECT_THAT(capped("50", "out.raw"), Exits(1, "out.raw: File too large"));
  EXPECT_TRUE(read_file("out.raw") == pictures({0, 1}));
  EXPECT_THAT(capped("1", "frame%d.ppm"), Exits(1, "frame0.ppm: File too large"));
  EXPECT_FALSE(fs::exists("frame0.ppm"));
}

TEST_F(Decode, AFailedWriteLeavesTheFileThatItWasToReplace) {
  write("old.ppm", "precious");
  fs::permissions("old.ppm", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("old.ppm", "frame0.ppm");
  const std::string command = decode_command("clip.mjpeg --limit 1 -y -o frame%d.ppm");
  EXPECT_THAT(Script{"ulimit -f 1; " + command}.wait(), Exits(1, "File too large"));
  EXPECT_EQ(read_file("old.ppm"), "precious");
  for (const auto& entry : fs::directory_iterator{"."})
    EXPECT_THAT(entry.path().filename().native(), Not(testing::StartsWith(".mjpegcl")));

  EXPECT_THAT(Script{command}.wait(), Exits(0, ""));
  EXPECT_TRUE(read_file("old.ppm") == "P6\n64 48\n255\n" + pictures({0}));
  EXPECT_EQ(fs::status("old.ppm").permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Decode, ALivePipeGetsEachFrameAtOnce) {
  for (const std::string format : {"raw", "ppm"}) {
    Script camera{"exec \"$mjpegcl\" decode - -o - --route device -f " + format};
    for (const std::string& frame : frames) {
      camera.send(frame);
      const std::string expected = (format == "ppm" ? "P6\n64 48\n255\n" : "") + pixels(frame);
      EXPECT_TRUE(camera.receive(expected.size()) == expected);
    }
    camera.close_input();
    EXPECT_THAT(camera.wait(), Exits(0, "6 frames"));
  }
}

TEST_F(Decode, CtrlCLeavesWholeFrames) {
  Script camera{decode_command("- -o -")};
  camera.send(frames[0] + frames[1].substr(0, 900));
  EXPECT_EQ(camera.receive(1).size(), 1);
  camera.signal(SIGINT);
  const Outcome outcome = camera.wait();
  EXPECT_THAT(outcome, Exits(128 + SIGINT, "interrupted"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("damaged")));
  EXPECT_TRUE(outcome.out == pictures({0}).substr(1));
}

TEST_F(Decode, ASignalThatComesTwiceLeavesWholeFramesToo) {
  const std::string frame = jpeg({.width = 1024, .height = 1024, .content = Content::flat});
  Script script{decode_command(write(file, frame) + " -o -")};
  ASSERT_EQ(script.receive(1).size(), 1); // The rest is more than the pipe holds.
  script.signal(SIGTERM);
  std::this_thread::sleep_for(std::chrono::milliseconds{20});
  script.signal(SIGTERM);
  const Outcome outcome = script.wait();
  EXPECT_THAT(outcome, Exits(128 + SIGTERM, "interrupted"));
  EXPECT_EQ(outcome.out.size() + 1, pixels(frame).size());
}

TEST_F(Decode, ANamedPipeIsWaitedForUntilItsReaderOrASignalComes) {
  const std::string to_pipe = decode_command("clip.mjpeg --limit 1 -o pipe");
  EXPECT_TRUE(Script{"mkfifo pipe; " + to_pipe + " & sleep 0.3; cat pipe"}.wait().out ==
              pictures({0}));
  Script unread{to_pipe};
  std::this_thread::sleep_for(std::chrono::milliseconds{300});
  unread.signal(SIGTERM);
  EXPECT_EQ(unread.wait().status, 128 + SIGTERM);
}

TEST_F(Decode, AClosedPipeEndsItQuietly) {
  for (const auto* format : {"raw", "png", "framemd5"}) {
    Script script{decode_command("- -o - -f "s + format)};
    script.close_output();
    script.send(frames[0]);
    const Outcome outcome = script.wait();
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err, "");
  }
}

TEST_F(Decode, WorksInABudgetThatHoldsFewFrames) {
  write(file, join(clip(6, {.width = 1024, .height = 1024, .content = Content::flat})));
  for (const std::string output : {"-f raw -o -", "-f framemd5 -o -"}) {
    const Outcome outcome = decode("clip.mjpeg --memory-budget 5M " + output);
    EXPECT_THAT(outcome, Exits(0, "6 frames"));
    EXPECT_TRUE(outcome.out == decode("clip.mjpeg " + output).out);
  }
}

} // namespace
} // namespace mjpegcl::test
