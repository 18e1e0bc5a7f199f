// The output formats of `mjpegcl decode`.
#include "cli/program.hpp"
#include "input/muxer.hpp"

#include <png.h>

namespace mjpegcl::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::StartsWith;

class Output : public InFolder {
protected:
  const std::vector<std::string> frames = clip(3);
  const std::string file = write("clip.mjpeg", join(frames));
  const Options own_planes{.format = PixelFormat::yuv};

  static std::string y4m(const std::string& frame, const std::string& flags = "") {
    return decode(write("frame.jpg", frame) + " -f y4m -o - " + flags).out;
  }
  static std::string first_picture(const std::string& stream) {
    return stream.substr(stream.find("\nFRAME\n") + 7);
  }
};

std::string read_png(const std::string& path) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  if (png_image_begin_read_from_file(&png, path.c_str()) == 0) return png.message;
  std::string bytes(PNG_IMAGE_SIZE(png), '\0');
  png_image_finish_read(&png, nullptr, bytes.data(), 0, nullptr);
  return bytes;
}

TEST_F(Output, Framemd5HasFFmpegsLayout) {
  write(file, frames[0] + lost(frames[1]) + frames[2]);
  const auto sum = [](const std::string& frame) {
    return Script{"md5sum " + write("pixels", pixels(frame))}.wait().out.substr(0, 32);
  };
  EXPECT_EQ(decode("clip.mjpeg --fps 12.5 -f framemd5 -o -").out,
            "#format: frame checksums\n#version: 2\n#hash: MD5\n#tb 0: 2/25\n#media_type 0: video\n"
            "#codec_id 0: rawvideo\n#dimensions 0: 64x48\n#sar 0: 1/1\n"
            "#stream#, dts,        pts, duration,     size, hash\n"
            "0,          0,          0,        1,     9216, " +
                sum(frames[0]) + "\n" + "0,          2,          2,        1,     9216, " +
                sum(frames[2]) + "\n");
}

TEST_F(Output, ImagesAreNumberedAsTheirFrames) {
  write(file, frames[0] + lost(frames[1]) + jpeg({.width = 33, .height = 7}));
  EXPECT_THAT(decode("clip.mjpeg -o '100%%-%s-%03d.png' -p bgr24"), Exits(2, ""));
  EXPECT_TRUE(read_png("100%-%s-000.png") == pixels(frames[0]));
  EXPECT_FALSE(fs::exists("100%-%s-001.png"));
  EXPECT_TRUE(read_png("100%-%s-002.png") == pixels(jpeg({.width = 33, .height = 7})));

  decode("clip.mjpeg -o %d.pgm");
  EXPECT_TRUE(read_file("0.pgm") ==
              "P5\n64 48\n255\n" + pixels(frames[0], {.format = PixelFormat::gray}));
}

TEST_F(Output, PngHoldsEveryFormatAndSize) {
  // Noise fills several chunks.
  for (const Recipe& recipe : {Recipe{.width = 1, .height = 1},
                               Recipe{.width = 700, .height = 500, .content = Content::noise}}) {
    write("one.jpg", jpeg(recipe));
    for (const auto& [format, stored] :
         {std::pair{"gray", "gray"}, {"rgb24", "rgb24"}, {"rgba", "rgba"}, {"bgra", "rgba"}}) {
      EXPECT_THAT(decode(std::string{"one.jpg -y -o one.png -p "} + format), Exits(0, ""));
      EXPECT_TRUE(read_png("one.png") == decode(std::string{"one.jpg -o - -p "} + stored).out)
          << format;
    }
  }
}

TEST_F(Output, OnePngFileTakesOnePicture) {
  EXPECT_THAT(decode("clip.mjpeg -o 100%%done.png"), Exits(1, "frame%05d.png"));
  EXPECT_TRUE(read_png("100%done.png") == pixels(frames[0]));
}

TEST_F(Output, AnImagesNumberCanBeGivenBackWithItsZeros) {
  write(file, join(clip(12)));
  EXPECT_THAT(decode("clip.mjpeg -o %05d.png --skip 00010 --limit 08"), Exits(0, "2 frames"));
  EXPECT_TRUE(fs::exists("00010.png"));
}

TEST_F(Output, DevStdoutIsStandardOutput) {
  write("out", "kept");
  EXPECT_THAT(decode("clip.mjpeg --limit 1 -o /dev/stdout >>out"), Exits(0, ""));
  EXPECT_TRUE(read_file("out") == "kept" + pixels(frames[0]));
}

TEST_F(Output, Y4mNamesTheSamplingAndKeepsThePlanes) {
  const std::pair<Recipe, const char*> cases[] = {
      {{.sampling = {{{2, 2}, {1, 1}, {1, 1}}}}, "C420jpeg XCOLORRANGE=FULL"},
      {{.sampling = {{{2, 2}, {1, 2}, {1, 2}}}}, "C422 XCOLORRANGE=FULL"},
      {{.sampling = {{{4, 1}, {1, 1}, {1, 1}}}}, "C411 XCOLORRANGE=FULL"},
      {{.sampling = {{{1, 2}, {1, 2}, {1, 2}}}}, "C444 XCOLORRANGE=FULL"},
      {{.color_space = ColorSpace::gray}, "Cmono XCOLORRANGE=FULL"},
      {{.limited_range = true}, "C422 XCOLORRANGE=LIMITED"},
  };
  for (auto [recipe, tags] : cases) {
    recipe.width = 35;
    recipe.height = 19;
    const std::string stream = y4m(jpeg(recipe), "--fps 30000/1001 --every 2");
    EXPECT_THAT(stream, StartsWith("YUV4MPEG2 W35 H19 F15000:1001 Ip A1:1 "s + tags + "\n"));
    EXPECT_TRUE(first_picture(stream) == pixels(jpeg(recipe), own_planes)) << tags;
  }
}

TEST_F(Output, Y4mIs444WhereItHasNoName) {
  const std::string frame = jpeg({.width = 9, .height = 5, .sampling = {{{4, 2}, {1, 1}, {1, 1}}}});
  const std::string planes = pixels(frame, own_planes);
  std::string expected = planes.substr(0, 45);
  for (int at = 0; at < 90; ++at)
    expected += planes[45 + at / 45 * 9 + at % 45 / 18 * 3 + at % 9 / 4];
  EXPECT_THAT(y4m(frame), HasSubstr(" C444 "));
  EXPECT_EQ(first_picture(y4m(frame)), expected);
}

TEST_F(Output, Y4mConvertsAnRgbCodedFrame) {
  const std::string frame = jpeg({.color_space = ColorSpace::rgb, .sampling = {}});
  const std::string rgb = pixels(frame);
  const std::size_t size = rgb.size() / 3;
  for (const bool is_limited : {false, true}) {
    const std::string planes =
        first_picture(y4m(frame, is_limited ? "--output-range limited" : ""));
    ASSERT_EQ(planes.size(), rgb.size());
    for (std::size_t at = 0; at < size; at += 7) {
      const Bytes pixel = bytes_of(rgb).subspan(3 * at, 3);
      const double luma = 0.299 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2];
      const double gain = is_limited ? 224.0 / 255 : 1;
      ASSERT_NEAR(bytes_of(planes)[at], is_limited ? 16 + luma * 219 / 255 : luma, 0.51);
      ASSERT_NEAR(bytes_of(planes)[at + size], 128 + gain * (pixel[2] - luma) / 1.772, 0.51);
      ASSERT_NEAR(bytes_of(planes)[at + 2 * size], 128 + gain * (pixel[0] - luma) / 1.402, 0.51);
    }
  }
}

TEST_F(Output, ImagesAndY4mAreUprightAndTheRestAsStored) {
  const std::string quarter_turn = "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\6\0\0\0\0\0\0"s;
  const std::string frame = std::string{frames[0]}.insert(20, segment(0xE1, quarter_turn));
  write(file, frame);
  EXPECT_TRUE(decode("clip.mjpeg -f ppm -o -").out ==
              "P6\n48 64\n255\n" + pixels(frame, {.upright = true}));
  EXPECT_TRUE(decode("clip.mjpeg -f ppm -o - --no-autorotate").out ==
              "P6\n64 48\n255\n" + pixels(frame));
  EXPECT_TRUE(decode("clip.mjpeg -o -").out == pixels(frame));
  EXPECT_THAT(y4m(frame), StartsWith("YUV4MPEG2 W48 H64 "));
  EXPECT_THAT(decode("clip.mjpeg -f framemd5 -o -").out, HasSubstr("64x48"));
  EXPECT_THAT(run("info clip.mjpeg --route libjpeg").out,
              testing::ContainsRegex("orientation +rotate.90"));
}

TEST_F(Output, Y4mStatesThePixelAspectThatUndoesAStretch) {
  EXPECT_THAT(y4m(frames[0], "--size 32x32"), StartsWith("YUV4MPEG2 W32 H32 F25:1 Ip A4:3 "));
  EXPECT_THAT(y4m(frames[0], "--size 32x32 --fit crop"), HasSubstr(" A1:1 "));
  EXPECT_THAT(y4m(frames[0], "--size x31"), HasSubstr(" A1:1 "));
}

TEST_F(Output, VideoRepeatsAPictureForEachFrameThatFailed) {
  const std::string gone = lost(frames[2]);
  write(file, gone + frames[0] + gone + frames[1] + gone);
  const Outcome outcome = decode("clip.mjpeg -o -");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_TRUE(outcome.out ==
              join(std::vector(3, pixels(frames[0]))) + join(std::vector(2, pixels(frames[1]))));
}

TEST_F(Output, VideoKeepsTimeOverAFrameThatLostItsHeaders) {
  write(file, frames[0] + frames[1].substr(700) + frames[2]);
  const Outcome outcome = decode("clip.mjpeg -o -");
  EXPECT_THAT(outcome,
              Exits(2, "frame 1 (byte " + std::to_string(frames[0].size()) + ") is missing"));
  EXPECT_THAT(outcome.err, HasSubstr("1 repeat to keep time"));
  EXPECT_TRUE(outcome.out == pixels(frames[0]) + pixels(frames[0]) + pixels(frames[2]));
  EXPECT_THAT(decode("clip.mjpeg --strict -f null"), Exits(1, "is missing"));
}

TEST_F(Output, VideoStopsWhereTheSizeChanges) {
  write(file, frames[0] + jpeg({.sampling = {}}) + jpeg({.width = 32}));
  const Outcome outcome = decode("clip.mjpeg -o -");
  EXPECT_THAT(outcome, Exits(1, "from 64x48 to 32x48"));
  EXPECT_THAT(outcome.err, HasSubstr("--skip 2"));
  EXPECT_EQ(outcome.out.size(), 2 * pixels(frames[0]).size());
}

TEST_F(Output, VideoGoesOnPastADamagedFrameOfAnotherSize) {
  const std::string odd = damaged(jpeg({.width = 320}));
  write(file, odd + frames[1] + odd + frames[2]);
  const std::string expected = join(std::vector(3, pixels(frames[1]))) + pixels(frames[2]);
  for (const std::string& command :
       {decode_command("clip.mjpeg -o -"), "cat clip.mjpeg | " + decode_command("- -o -")}) {
    const Outcome outcome = Script{command}.wait();
    EXPECT_EQ(outcome.status, 2);
    EXPECT_TRUE(outcome.out == expected) << command;
  }
}

TEST_F(Output, VideoConvertsAFrameOfAnotherLayoutAsTheDecoderWould) {
  const Recipe usual{.width = 35, .height = 19, .sampling = {{{2, 2}, {1, 1}, {1, 1}}}};
  const Options to_usual{.format = PixelFormat::yuv420p, .output_range = Range::full};
  for (Recipe odd :
       {Recipe{}, Recipe{.sampling = {}}, Recipe{.color_space = ColorSpace::gray},
        Recipe{.color_space = ColorSpace::rgb, .sampling = {}}, Recipe{.limited_range = true}}) {
    odd.width = usual.width;
    odd.height = usual.height;
    write(file, jpeg(odd) + jpeg(usual) + jpeg(usual));
    const Outcome outcome = decode("clip.mjpeg -f y4m -o -");
    EXPECT_THAT(outcome, Exits(0, "1 frame converted"));
    EXPECT_THAT(outcome.out, HasSubstr(" C420jpeg XCOLORRANGE=FULL\n"));
    const std::string expected = pixels(jpeg(odd), to_usual);
    const std::string picture = first_picture(outcome.out);
    const int rounding = odd.color_space == ColorSpace::rgb ? 1 : 0; // It is rounded twice here.
    for (std::size_t at = 0; at < expected.size(); ++at)
      ASSERT_NEAR(bytes_of(picture)[at], bytes_of(expected)[at], rounding) << at;
  }
}

TEST_F(Output, VideoThatBeginsInGreyTellsOfTheColourThatItLoses) {
  write(file, join(clip(5, {.color_space = ColorSpace::gray})) + frames[0]);
  EXPECT_THAT(decode("clip.mjpeg -o a.y4m"), Exits(2, "-p yuv420p keeps their colour"));
  EXPECT_THAT(decode("clip.mjpeg -o b.y4m -p yuv420p"), Exits(0, ""));
}

#ifdef MJPEGCL_WITH_LIBAVFORMAT
TEST_F(Output, VideoFillsGapsInTimeUpToABound) {
  const auto repeated = [&](int number, int count) {
    return join(std::vector(count, pixels(frames[number], {.scale = 8})));
  };
  for (const auto* path : {"gaps.avi", "gaps.mkv"}) {
    mux(path, {.packets = frames, .timestamps = {0, 3, 5000}});
    const Outcome whole = decode(path + " --scale 1/8 -o -"s);
    EXPECT_THAT(whole, Exits(0, "4998 repeats"));
    EXPECT_TRUE(whole.out == repeated(0, 3) + repeated(1, 4997) + repeated(2, 1)) << path;
    const Outcome bounded = decode(path + " --scale 1/8 --max-gap 2 -o -"s);
    EXPECT_THAT(bounded, Exits(2, "shortened: 1"));
    EXPECT_TRUE(bounded.out == repeated(0, 3) + repeated(1, 61) + repeated(2, 1)) << path;
  }
}

TEST_F(Output, VideoHasRoomForAFastStretchAfterASlowOne) {
  Movie movie{.packets = clip(100, {.width = 8, .height = 8}), .width = 8, .height = 8};
  for (int number = 0; number < 100; ++number)
    movie.timestamps.push_back(number < 40 ? 3 * number : 80 + number);
  const std::string stream = decode(mux("clip.mkv", movie) + " -f y4m -o -").out;
  EXPECT_THAT(stream, StartsWith("YUV4MPEG2 W8 H8 F30:1 "));
  std::string expected;
  for (std::size_t number = 0; number < 100; ++number)
    expected += join(
        std::vector(number < 40 ? 3 : 1, "FRAME\n" + pixels(movie.packets[number], own_planes)));
  EXPECT_TRUE(stream.substr(stream.find('\n') + 1) == expected);
}

TEST_F(Output, VideoRepeatsNothingForTimestampsThatAreRoundedOrJitter) {
  constexpr int count = 300;
  for (const int jitter : {0, 6}) {
    Movie movie{.packets = std::vector(count, frames[0]), .rate = {1000, 1}};
    for (int number = 0; number < count; ++number)
      movie.timestamps.push_back(number * 1001 / 30 + number % 2 * jitter);
    const std::string path = mux(std::to_string(jitter) + ".mov", movie);
    EXPECT_EQ(decode(path + " -o -").out.size(), count * pixels(frames[0]).size()) << path;
  }
}

TEST_F(Output, VideoKeepsTheEmptyChunksAtEitherEndOfAnAvi) {
  mux("ends.avi", {.packets = {"", frames[0], frames[1], "", ""}});
  const Outcome outcome = decode("ends.avi -o -");
  EXPECT_THAT(outcome, Exits(0, "2 frames"));
  EXPECT_TRUE(outcome.out ==
              join(std::vector(2, pixels(frames[0]))) + join(std::vector(3, pixels(frames[1]))));
}

TEST_F(Output, Y4mStatesWhatTheContainerDoes) {
  mux("fields.mov", {.packets = {frames[0] + frames[1]},
                     .height = 96,
                     .rate = {30000, 1001},
                     .pixel_aspect = Ratio{10, 11},
                     .field_order = FieldOrder::bottom_first});
  EXPECT_THAT(decode("fields.mov -f y4m -o -").out,
              StartsWith("YUV4MPEG2 W64 H96 F30000:1001 Ib A10:11 "));
  const std::size_t row = 3UL * 64;
  EXPECT_EQ(decode("fields.mov -o -").out.substr(0, row), pixels(frames[1]).substr(0, row));
  EXPECT_EQ(decode("fields.mov -o - --field-order top-first").out.substr(0, row),
            pixels(frames[0]).substr(0, row));
}
#endif

} // namespace
} // namespace mjpegcl::test
