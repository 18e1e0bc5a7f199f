// What mjpegcldec makes of its input, beside jpegdec and libjpeg-turbo.
#include "gstreamer/pipeline.hpp"

namespace mjpegcl::test {
namespace {

using testing::HasSubstr;

void expect_as_jpegdec(const std::string& source, const std::string& ours = "mjpegcldec") {
  SCOPED_TRACE(source + ours);
  expect_same(Pipeline{source + ours}.pull_all(), Pipeline{source + jpegdec}.pull_all());
}

TEST(Element, EqualsJpegdecAfterEachDemuxer) {
  const std::vector frames = frames_of({.sampling = sampling_420}, 40);
  for (const auto& [muxer, demuxer] : {std::pair{"avimux", "avidemux ! "},
                                       {"matroskamux", "matroskademux ! "},
                                       {"qtmux", "qtdemux ! "},
                                       {"multipartmux", "multipartdemux ! "}}) {
    expect_as_jpegdec(Clip{frames, muxer}.source() + demuxer);
  }
}

TEST(Element, EqualsJpegdecOnEveryRoute) {
  const Clip clip{frames_of({.width = 163, .height = 91, .sampling = sampling_420}, 10), "avimux",
                  "image/jpeg,framerate=25/1,width=163,height=91"};
  for (const std::string route : {"host", "device", "libjpeg"}) {
    expect_as_jpegdec(clip.source() + "avidemux ! ", "mjpegcldec route=" + route);
  }
}

TEST(Element, FindsTheFramesOfARawStream) {
  std::vector frames = frames_of({.sampling = sampling_420}, 30);
  expect_as_jpegdec(Clip{frames, "identity"}.source() + clip_caps + " ! ");

  frames[3].insert(frames[3].end(), 5000, 'x');
  frames.back().resize(frames.back().size() - 2); // No EOI.
  const Clip clip{frames, "identity"};
  const std::vector pictures = Pipeline{clip.source() + "mjpegcldec"}.pull_all();
  ASSERT_EQ(pictures.size(), frames.size());
  for (std::size_t index = 0; index < frames.size(); ++index) {
    EXPECT_TRUE(is_exact(pictures[index], {.data = frames[index]}, PixelFormat::yuv420p));
  }
}

TEST(Element, FollowsChangesOfSizeAndColourSpace) {
  std::vector<Buffer> frames;
  const std::array<SamplingFactors, 3> whole{};
  for (const Recipe& recipe : {Recipe{.sampling = sampling_420},
                               {.width = 96, .height = 80, .sampling = sampling_420},
                               {.color_space = ColorSpace::gray, .sampling = whole},
                               {.width = 32, .color_space = ColorSpace::rgb, .sampling = whole},
                               {.sampling = sampling_420}}) {
    std::ranges::copy(frames_of(recipe, 4), std::back_inserter(frames));
  }
  const std::string source = app_source("image/jpeg,framerate=25/1");
  expect_same(Pipeline{source + "mjpegcldec"}.run(frames), Pipeline{source + jpegdec}.run(frames));
}

TEST(Element, GivesEachFormatThatDownstreamAsksFor) {
  using enum PixelFormat;
  const std::map<std::string, PixelFormat> formats{
      {"I420", yuv420p}, {"NV12", nv12}, {"Y42B", yuv},  {"RGB", rgb24}, {"BGR", bgr24},
      {"RGBx", rgba},    {"BGRx", bgra}, {"RGBA", rgba}, {"BGRA", bgra}, {"GRAY8", gray}};
  const std::vector frames{encode({}), encode({.width = 37, .height = 21})};
  for (const auto& [word, format] : formats) {
    for (const bool video_meta : {false, true}) {
      const std::string decoder = "mjpegcldec route=libjpeg ! video/x-raw,format=" + word;
      const auto pictures = Pipeline{app_source("image/jpeg") + decoder, video_meta}.run(frames);
      ASSERT_EQ(pictures.size(), 2) << word;
      EXPECT_TRUE(is_exact(pictures[0], {.data = frames[0]}, format));
      EXPECT_TRUE(is_exact(pictures[1], {.data = frames[1]}, format));
    }
  }
}

TEST(Element, LeavesAConverterOnlyWhatItCannotDoItself) {
  const std::vector<Buffer> frames{encode({})};
  const std::string start = app_source() + "mjpegcldec ! videoconvert ! video/x-raw,format=";
  EXPECT_TRUE(
      is_exact(Pipeline{start + "BGR"}.run(frames).at(0), {.data = frames[0]}, PixelFormat::bgr24));
  EXPECT_THAT(Pipeline{start + "Y444"}.run(frames).at(0).caps(), HasSubstr("Y444"));

  Pipeline without{app_source() + "mjpegcldec ! video/x-raw,format=Y444"};
  EXPECT_TRUE(without.run(frames).empty());
  EXPECT_NE(without.message(GST_MESSAGE_ERROR), "");
}

TEST(Element, StatesALimitedRange) {
  const auto pictures =
      Pipeline{app_source() + "mjpegcldec"}.run({encode({}), encode({.limited_range = true})});
  EXPECT_THAT(pictures.at(0).caps(), HasSubstr("colorimetry=(string)1:4:0:0"));
  EXPECT_THAT(pictures.at(1).caps(), HasSubstr("colorimetry=(string)2:4:0:0"));
}

TEST(Element, StatesTheRangeOfRgbAndHonoursTheMatrixOfItsInput) {
  const Buffer frame = encode({});
  Pipeline pipeline{app_source(clip_caps + ",colorimetry=bt709") +
                    "mjpegcldec ! video/x-raw,format=RGB"};
  const Picture picture = pipeline.run({frame}).at(0);
  EXPECT_THAT(picture.caps(), HasSubstr("colorimetry=(string)1:1:0:0"));
  EXPECT_TRUE(is_exact(picture, {.data = frame, .matrix = ColorMatrix::bt709}, PixelFormat::rgb24));
}

TEST(Element, GivesTheSizeThatDownstreamAsksFor) {
  const std::tuple<const char*, Size, const char*> cases[] = {
      {"width=32,height=32", {32, 32}, "4/3"},
      {"width=32,height=32,pixel-aspect-ratio=1/1", {32, 32}, "1/1"},
      {"width=128", {128, 96}, "1/1"},
      {"height=24", {32, 24}, "1/1"},
      {"width=[8,16]", {16, 12}, "1/1"},
      {"width=[8,1000]", {64, 48}, "1/1"},
  };
  const Buffer frame = encode({});
  for (const auto& [asked, size, aspect] : cases) {
    Pipeline pipeline{app_source() + "mjpegcldec ! video/x-raw,format=NV12," + asked};
    const Picture picture = pipeline.run({frame}).at(0);
    const Packet resized{.data = frame, .outputs = {{.format = PixelFormat::nv12, .size = size}}};
    EXPECT_TRUE(is_exact(picture, resized, PixelFormat::nv12)) << asked;
    EXPECT_THAT(picture.caps(), HasSubstr(std::string{"aspect-ratio=(fraction)"} + aspect))
        << asked;
  }
}

TEST(Element, WeavesAnInterlacedAvi) {
  std::vector frames = frames_of({.height = 24}, 6);
  for (Buffer& frame : frames) {
    std::ranges::copy(encode({.height = 24, .content = Content::noise}), std::back_inserter(frame));
  }
  const Clip clip{frames, "avimux"};
  const std::string source = clip.source() + "avidemux ! ";
  const std::vector ours = Pipeline{source + "mjpegcldec"}.pull_all();
  const std::vector theirs = Pipeline{source + jpegdec}.pull_all();
  const std::vector swapped =
      Pipeline{source + "mjpegcldec field-order=bottom-field-first"}.pull_all();
  ASSERT_EQ(ours.size(), frames.size());
  for (std::size_t index = 0; index < frames.size(); ++index) {
    EXPECT_EQ(ours[index].caps(), theirs.at(index).caps());
    // Of 4:2:2 chroma, jpegdec drops every second row.
    EXPECT_EQ(ours[index].planes()[0], theirs[index].planes()[0]);
    EXPECT_TRUE(GST_BUFFER_FLAG_IS_SET(ours[index].buffer(), GST_VIDEO_BUFFER_FLAG_TFF));
    EXPECT_TRUE(is_exact(swapped.at(index),
                         {.data = frames[index], .field_order = FieldOrder::bottom_first},
                         PixelFormat::yuv420p));
  }
  EXPECT_THAT(swapped[0].caps(), HasSubstr("bottom-field-first"));
}

TEST(Element, DoesNotWeaveFramesThatAreOnlyShorterThanTheCapsSay) {
  const std::vector frames = frames_of({.height = 24}, 3);
  const std::vector pictures = Pipeline{app_source() + "mjpegcldec"}.run(frames);
  ASSERT_EQ(pictures.size(), frames.size());
  for (std::size_t index = 0; index < frames.size(); ++index)
    EXPECT_TRUE(is_exact(pictures[index], {.data = frames[index]}, PixelFormat::yuv420p));
}

TEST(Element, UsesTheFirstFramesTablesForLaterOnes) {
  const std::vector frames = frames_of({}, 2);
  const Buffer bare = erased(frames[1], marker_position(frames[1], 0xDB), 2 * 69);
  const std::vector pictures = Pipeline{app_source() + "mjpegcldec"}.run({frames[0], bare});
  EXPECT_TRUE(is_exact(pictures.at(1), {.data = frames[1]}, PixelFormat::yuv420p));
}

TEST(Element, WarnsOfLostFramesOfARawStreamAndKeepsTime) {
  std::vector frames = frames_of({}, 5);
  std::ranges::fill(frames[2], 0);
  std::fill_n(frames[3].begin(), 700, 0);
  const Clip clip{frames, "identity"};
  Pipeline pipeline{clip.source() + clip_caps + " ! mjpegcldec"};
  const std::vector pictures = pipeline.pull_all();
  ASSERT_EQ(pictures.size(), 3);
  EXPECT_EQ(GST_BUFFER_PTS(pictures[2].buffer()), 4 * frame_time);
  EXPECT_TRUE(is_exact(pictures[2], {.data = frames[4]}, PixelFormat::yuv420p));
  EXPECT_THAT(pipeline.message(GST_MESSAGE_WARNING), HasSubstr("headers are gone"));
}

TEST(Element, FlagsDamagedFramesAndDropsFailedOnes) {
  std::vector frames = frames_of({}, 5);
  frames[0] = frames[3] = Buffer(300, 'x');
  frames[2].resize(frames[2].size() - 300);
  Pipeline pipeline{app_source() + "mjpegcldec"};
  const std::vector pictures = pipeline.run(frames);
  ASSERT_EQ(pictures.size(), 3);
  for (std::size_t next = 0; const std::size_t index : {1, 2, 4}) {
    const Picture& picture = pictures[next++];
    EXPECT_TRUE(is_exact(picture, {.data = frames[index]}, PixelFormat::yuv420p));
    EXPECT_EQ(GST_BUFFER_PTS(picture.buffer()), index * frame_time);
    EXPECT_EQ(GST_BUFFER_FLAG_IS_SET(picture.buffer(), GST_BUFFER_FLAG_CORRUPTED), index == 2);
  }
  EXPECT_THAT(pipeline.message(GST_MESSAGE_WARNING), HasSubstr("Frame 0 was dropped"));
  EXPECT_EQ(pipeline.message(GST_MESSAGE_ERROR), "");

  EXPECT_EQ(Pipeline{app_source() + "mjpegcldec discard-corrupted-frames=true"}.run(frames).size(),
            2);
}

TEST(Element, FailsWithTheCause) {
  Pipeline no_device{app_source() + "mjpegcldec device=99"};
  EXPECT_TRUE(no_device.run({encode({})}).empty());
  EXPECT_THAT(no_device.message(GST_MESSAGE_ERROR), HasSubstr("99"));

  Pipeline no_frame{app_source() + "mjpegcldec"};
  EXPECT_TRUE(no_frame.run({Buffer(300, 'x')}).empty());
  EXPECT_NE(no_frame.message(GST_MESSAGE_ERROR), "");
}

} // namespace
} // namespace mjpegcl::test
