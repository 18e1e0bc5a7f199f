// Choosing frames by time, copying them out, and inputs that need help.
#include "cli/program.hpp"
#include "input/muxer.hpp"

namespace mjpegcl::test {
namespace {

using testing::HasSubstr;

class Selection : public InFolder {
protected:
  /// The numbers of the frames that these options copy out.
  std::vector<int> copied(const std::string& arguments) const {
    const Outcome outcome = decode(arguments + " -f mjpeg -o -");
    EXPECT_THAT(outcome, Exits(0, ""));
    std::vector<int> numbers;
    for (int number = 0; number < std::ssize(frames); ++number) {
      if (outcome.out.find(frames[number]) != std::string::npos) numbers.push_back(number);
    }
    return numbers;
  }

  const std::vector<std::string> frames = clip(40);
};

TEST_F(Selection, TimesChooseTheSameFramesWithAndWithoutAnIndex) {
  std::vector<std::string> inputs{write("a.mjpeg", join(frames))};
#ifdef MJPEGCL_WITH_LIBAVFORMAT
  for (const char* name : {"a.avi", "a.mov", "a.mkv", "a.nut"}) {
    inputs.push_back(mux(name, {.packets = frames, .rate = {25, 1}}));
  }
#endif
  for (const std::string& input : inputs) {
    SCOPED_TRACE(input);
    EXPECT_EQ(copied(input + " --start 1.2 --end 0:01.32"), (std::vector{30, 31, 32}));
    EXPECT_EQ(copied(input + " --start .41 --every 10 --limit 2"), (std::vector{11, 21}));
    EXPECT_EQ(copied(input + " --skip 31 --every 4"), (std::vector{31, 35, 39}));
    EXPECT_EQ(decode(input + " --start 0.4 --end 0.8 -f raw -o -").out.size(),
              10 * pixels(frames[0]).size());
    EXPECT_THAT(decode(input + " --start 0:00:09 -f null"),
                Exits(1, "no frame between --start and --end"));
    EXPECT_THAT(decode(input + " --skip 50 -f null"), Exits(1, "all of its 40 frames"));
  }
  EXPECT_THAT(decode("a.mjpeg --start 1:75 -f null"), Exits(1, "expected TIME"));
}

TEST_F(Selection, OriginalsAreCopiedAndGetTheirTables) {
  const std::string bare = jpeg({.tables = Tables::omitted});
  const std::string progressive = jpeg({.progressive = true});
  write("a.mjpeg", frames[1] + bare + progressive + damaged(frames[2]));
  EXPECT_THAT(decode("a.mjpeg -o %d.jpg"), Exits(2, "frame 3"));
  EXPECT_EQ(read_file("0.jpg"), frames[1]);
  EXPECT_EQ(read_file("1.jpg"), jpeg({.tables = Tables::standard}));
  EXPECT_EQ(read_file("2.jpg"), progressive);
  EXPECT_EQ(pixels(read_file("3.jpg")), pixels(damaged(frames[2])));

  EXPECT_THAT(decode("a.mjpeg -o cut.mjpeg --limit 2"), Exits(0, ""));
  EXPECT_EQ(read_file("cut.mjpeg"), frames[1] + read_file("1.jpg"));
  EXPECT_THAT(decode("a.mjpeg -o one.jpg"), Exits(1, "frame%05d.jpg"));
  EXPECT_THAT(decode("a.mjpeg -o small.jpg --size 8x8"), Exits(1, "copied as they are"));
}

#ifdef MJPEGCL_WITH_LIBAVFORMAT
TEST_F(Selection, TheRefusalOfAKilledMovieNamesTheWayToRecoverIt) {
  const std::string whole = read_file(mux("a.mov", {.packets = frames}));
  write("killed.mov", whole.substr(0, whole.rfind("moov") - 4));
  EXPECT_THAT(decode("killed.mov -f null"), Exits(1, "--recover"));
  EXPECT_EQ(copied("killed.mov --recover").size(), frames.size());
}
#endif

TEST_F(Selection, AWebcamIsDescribedAndReconnected) {
  for (int number = 0; number < 20; ++number)
    write(std::to_string(number) + ".jpg", frames[number]);
  const std::string program =
      "ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=" WEBCAM_DRIVER " $mjpegcl ";
  EXPECT_THAT(Script{program + "info /dev/video77 --route libjpeg"}.wait().out,
              HasSubstr("mode              64x48 at 10/1\nmode              1280x720 at 30/1"));
  const Outcome outcome =
      Script{program + "decode /dev/video77 --route libjpeg --webcam-size 64x48 "
                       "--webcam-rate 10 --reconnect --limit 25 -f mjpeg -o -"}
          .wait();
  EXPECT_THAT(outcome, Exits(2, "unplugged; trying again"));
  EXPECT_EQ(outcome.out, join(std::span{frames}.first(20)) + join(std::span{frames}.first(5)));
}

} // namespace
} // namespace mjpegcl::test
