#include "input/muxer.hpp"

#include <future>

#include <sys/stat.h>

namespace mjpegcl::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Containers = InFolder;

class EachContainer : public InFolder, public testing::WithParamInterface<const char*> {
protected:
  const std::vector<std::string> frames = clip(6);
  const std::string path = "clip."s + GetParam();
};

INSTANTIATE_TEST_SUITE_P(All, EachContainer, testing::Values("avi", "mov", "mp4", "mkv"));

TEST_P(EachContainer, GivesItsVideoWithTimesAndOffsets) {
  const std::vector<std::int64_t> timestamps{0, 1, 2, 5, 6, 7};
  mux(path, {.packets = frames,
             .timestamps = timestamps,
             .rate = {30000, 1001},
             .pixel_aspect = Ratio{3, 2},
             .has_audio = path != "clip.mp4"});
  fs::rename(path, "misnamed.jpg");
  Reader reader{"misnamed.jpg"};
  const auto packets = read_all(reader);
  ASSERT_EQ(contents(packets), frames);
  EXPECT_EQ(reader.info().frame_rate, (Ratio{30000, 1001}));
  EXPECT_EQ(reader.info().pixel_aspect, (Ratio{3, 2}));
  EXPECT_EQ(reader.missing_frames(), 0);

  EXPECT_NEAR(reader.info().seconds_at(reader.info().duration.value()).value(), 8 * 1.001 / 30,
              0.001);

  const Ratio unit = reader.info().time_base.value();
  const std::string file = read_file("misnamed.jpg");
  for (std::size_t index = 0; index < packets.size(); ++index) {
    EXPECT_NEAR(1.0 * packets[index].timestamp * unit.numerator / unit.denominator,
                timestamps[index] * 1.001 / 30, 0.001);
    EXPECT_EQ(packets[index].tag, file.find(frames[index]));
  }
}

TEST_P(EachContainer, TellsOfTheFramesThatACutFileLacks) {
  const std::string file =
      read_file(mux(path, {.packets = frames, .options = "movflags=faststart"}));
  Reader reader{write(path, file.substr(0, file.find(frames[3]) + frames[3].size()))};
  EXPECT_THAT(contents(read_all(reader)),
              testing::ElementsAre(frames[0], frames[1], frames[2], frames[3], ""));
  EXPECT_EQ(reader.missing_frames(), 2);
}

TEST_P(EachContainer, IsReadAheadIntoTheAppsMemoryWithTheSameBytes) {
  // Past the first frames, some lie across two blocks of the reader's, and one is larger than a
  // block.
  std::vector<std::string> large = clip(70);
  for (std::size_t index = 0; index < large.size(); ++index) {
    const std::size_t size = index == 66 ? 9'000'000 : index < 30 ? 9 : index % 3 * 600'001;
    large[index] += random_bytes(size, index);
  }
  mux(path, {.packets = large, .has_audio = path != "clip.mp4"});
  std::atomic<int> blocks = 0;
  Reader reader{path, {.allocate = [&](std::size_t size) {
                  ++blocks;
                  return std::shared_ptr<std::uint8_t[]>{new std::uint8_t[size]};
                }}};
  const std::vector<std::string> read = contents(read_all(reader));
  ASSERT_EQ(read.size(), large.size());
  for (std::size_t index = 0; index < read.size(); ++index)
    EXPECT_TRUE(read[index] == large[index])
        << index << ": " << read[index].size() << " bytes, not " << large[index].size();
  EXPECT_EQ(blocks > 0, path != "clip.mkv"); // Matroska has no index of its frames.
}

TEST_P(EachContainer, ComesThroughAPipe) {
  const std::string file =
      read_file(mux(path, {.packets = frames, .options = "movflags=faststart"}));
  ASSERT_EQ(mkfifo("pipe", S_IRWXU), 0);
  const auto writing = std::async(std::launch::async, [&] { write("pipe", file); });
  Reader reader{"pipe"};
  EXPECT_EQ(contents(read_all(reader)), frames);
}

TEST_F(Containers, AnyThatLibavformatFindsMotionJpegInIsRead) {
  for (const char* muxer : {"asf", "nut", "smjpeg"}) {
    Reader reader{mux("clip", {.packets = clip(3), .muxer = muxer})};
    EXPECT_EQ(contents(read_all(reader)), clip(3));
    EXPECT_EQ(reader.info().container, muxer);
  }
}

TEST_F(Containers, TheOtherTrackOfAnUnevenlyInterleavedAviIsNoLoss) {
  // The first track has a frame every second and the other has 30, but their chunks alternate. So
  // libavformat reads them by their index, and not in the order of the file.
  const std::vector tracks{clip(90), clip(90, {.quality = 95})};
  mux("clip.avi", {.packets = tracks[0], .rate = {1, 1}, .second_track = tracks[1]});
  for (const int track : {1, 2}) {
    Reader reader{"clip.avi", {.track = track}};
    EXPECT_TRUE(contents(read_all(reader)) == tracks[track - 1]) << track;
    EXPECT_EQ(reader.missing_frames(), 0) << track;
  }
}

TEST_F(Containers, TracksAreListedAndCanBeChosen) {
  const std::vector<std::string> second = clip(3, {.quality = 95});
  mux("clip.mkv", {.packets = clip(3), .has_audio = true, .second_track = second});
  Reader chosen{"clip.mkv", {.track = 3}};
  EXPECT_EQ(contents(read_all(chosen)), second);
  const StreamInfo info = Reader{"clip.mkv"}.info();
  EXPECT_EQ(info.track, 2);
  ASSERT_EQ(info.tracks.size(), 3);
  EXPECT_EQ(std::tie(info.tracks[0].kind, info.tracks[0].codec), std::tuple("audio", "pcm_s16le"));
  EXPECT_THAT(refusal({"clip.mkv"}, {.track = 1}), HasSubstr("track 1 is pcm_s16le"));
  EXPECT_THAT(refusal({"clip.mkv"}, {.track = 4}), HasSubstr("1 to 3"));
  EXPECT_THAT(refusal({write("a.jpg", jpeg())}, {.track = 1}), HasSubstr("no tracks"));
}

TEST_F(Containers, ACoverIsNeverTakenForTheVideo) {
  Reader reader{mux("first.mkv", {.packets = {jpeg()}, .second_track = clip(3)})};
  EXPECT_EQ(contents(read_all(reader)), clip(3));
  EXPECT_EQ(reader.info().tracks.at(0).kind, "cover");

  mux("foreign.mkv", {.packets = clip(3), .codec = "mpeg4", .second_track = {jpeg()}});
  EXPECT_THAT(refusal({"foreign.mkv"}), HasSubstr("track 2 is only a cover"));
  EXPECT_EQ(refusal({"foreign.mkv"}, {.track = 2}), "it gave 1 packets");
}

TEST_F(Containers, AnUnfinishedAviGivesAllThatItHolds) {
  std::string file = read_file(mux("clip.avi", {.packets = clip(3)}));
  file.resize(file.find("idx1"));
  for (const std::size_t at :
       {4UL, file.find("avih") + 24, file.find("strh") + 40, file.find("movi") - 4})
    file.replace(at, 4, 4, '\0');
  Reader reader{write("clip.avi", file + std::string(100'000, '\0'))};
  EXPECT_EQ(contents(read_all(reader)), clip(3));
  EXPECT_EQ(reader.missing_frames(), 0);
}

TEST_F(Containers, AMoviesPacketsHaveItsOrientation) {
  using enum Orientation;
  std::string file = read_file(mux("clip.mov", {.packets = clip(2)}));
  const auto turned = [&](std::initializer_list<int> matrix) {
    std::string numbers;
    for (const int number : matrix)
      numbers += number < 0 ? "\xFF\xFF\0\0"s : "\0"s + static_cast<char>(number) + "\0\0"s;
    return Reader{write("clip.mov", file.replace(file.find("tkhd") + 44, numbers.size(), numbers))};
  };
  EXPECT_EQ(turned({0, 1, 0, -1, 0}).info().rotation, 90);
  EXPECT_EQ(turned({0, 1, 0, -1, 0}).next()->orientation, rotate_90);
  EXPECT_EQ(turned({0, -1, 0, 1, 0}).next()->orientation, rotate_270);
  EXPECT_EQ(turned({-1, 0, 0, 0, -1}).next()->orientation, rotate_180);
  EXPECT_EQ(turned({-1, 0, 0, 0, 1}).next()->orientation, mirror);
  EXPECT_EQ(turned({0, 1, 0, 1, 0}).next()->orientation, transpose);
  EXPECT_EQ(turned({1, 1, 0, -1, 1}).next()->orientation, none);
}

TEST_F(Containers, PacketsHaveTheirTracksMatrixAndFourcc) {
  const Packet tagged = Reader{mux("a.mkv", {.packets = clip(1), .is_bt709 = true})}.next().value();
  EXPECT_EQ(std::tuple(tagged.matrix, tagged.has_fourcc), std::tuple(ColorMatrix::bt709, false));
  const Packet plain = Reader{mux("a.avi", {.packets = clip(1)})}.next().value();
  EXPECT_EQ(std::tuple(plain.matrix, plain.has_fourcc), std::tuple(ColorMatrix::bt601, true));
}

TEST_F(Containers, AReferenceMovieOpensNoOtherFile) {
  std::string file = read_file(mux("media.mov", {.packets = clip(2)}));
  const std::string path = "media.mov\0"s;
  const std::string alias = std::string(150, '\0') + "\0\2\0\x0A"s + path + "\xFF\xFF\0\0"s;
  const std::size_t entry = file.find("dref") + 16;
  file.replace(entry, 8, "alis\0\0\0\0"s + alias);
  for (const char* atom : {"moov", "trak", "mdia", "minf", "dinf", "dref", "alis"}) {
    char* size = &file[file.rfind(atom, entry) - 2];
    const std::size_t grown = (size[0] & 0xFF) * 256 + (size[1] & 0xFF) + alias.size();
    size[0] = static_cast<char>(grown >> 8U);
    size[1] = static_cast<char>(grown);
  }
  EXPECT_THAT(refusal({write("reference.mov", file)}), HasSubstr("refers to other files"));
}

TEST_F(Containers, FramesAreNotCountedByAnIndexThatOutrunsTheFile) {
  const auto frames = clip(20, {.width = 320, .height = 240, .content = Content::noise});
  for (const auto* path : {"clip.avi", "clip.mov"}) {
    const std::string file =
        read_file(mux(path, {.packets = frames, .options = "movflags=faststart"}));
    EXPECT_EQ(Reader{path}.info().frame_count, 20);
    EXPECT_EQ(Reader{write(path, file.substr(0, file.find(frames[9]) + 99))}.info().frame_count,
              10);
  }
}

TEST_F(Containers, WhatCannotBeDecodedIsRefusedByName) {
  const std::vector<std::string> packets{"\0\0\0\1 not a JPEG"s};
  EXPECT_THAT(refusal({mux("a.avi", {.packets = packets, .codec = "h264"})}), HasSubstr("H.264"));
  EXPECT_THAT(refusal({mux("b.mov", {.packets = packets, .codec = "mjpegb"})}),
              HasSubstr("Motion JPEG B"));
  const std::string movie = read_file(mux("c.mov", {.packets = clip(2)}));
  EXPECT_THAT(refusal({write("c.mov", movie.substr(0, 2000))}), HasSubstr("moov"));
}

TEST_F(Containers, APacketFarPastTheLimitIsNotRead) {
  mux("clip.avi", {.packets = {jpeg() + std::string(24 << 20, '\0')}});
  EXPECT_THAT(refusal({"clip.avi"}, {.limits = {.max_packet_bytes = 5000}}),
              HasSubstr("limit of 5000 bytes"));
}

TEST_F(Containers, FieldsAreOrderedAsFFmpegOrdersThem) {
  using enum FieldOrder;
  const std::string field = jpeg({.height = 24});
  const auto avid = [](char standard) {
    return "\x2C\0\0\0\x18\0\0\0\0\0\0\0"s + standard + "\0\0\0"s;
  };
  const std::string ntsc =
      "\xFF\xD8" + segment(0xFE, "AVID\0\0\0\0\0\0\0\0\1\0\0\0"s) + field.substr(2);
  struct Case {
    const char* path;
    Movie movie;
    FieldOrder order;
    int hidden_rows = 0;
    std::optional<FieldOrder> asked{};
  };
  const std::vector two{field + "\0\0"s + field};
  const Case cases[] = {
      {"unstated.avi", {.packets = two}, bottom_first},
      {"unstated.mov", {.packets = two}, top_first},
      {"other-tag.avi", {.packets = two, .tag = "dmb1"}, top_first},
      {"motion-jpeg-a.mov",
       {.packets = two, .tag = "mjpa", .field_order = bottom_first},
       bottom_first},
      {"stated.mkv", {.packets = two, .field_order = bottom_first}, bottom_first},
      {"overridden.avi", {.packets = two}, top_first, 0, top_first},
      {"first-is-cut.avi", {.packets = {field.substr(0, 700), two[0]}}, bottom_first},
      {"first-lacks-a-field.avi", {.packets = {field, two[0]}}, bottom_first},
      {"wrong-header.avi", {.packets = {field}}, progressive},
      {"wrong-header-and-no-eoi.avi",
       {.packets = {field.substr(0, field.size() - 2)}},
       progressive},
      {"woven-already.mov", {.packets = {jpeg()}, .field_order = top_first}, progressive},
      {"avid-ntsc.avi",
       {.packets = two, .tag = "AVRn", .height = 38, .codec_data = avid(1)},
       bottom_first,
       10},
      {"avid-pal.avi", {.packets = two, .codec_data = avid(2)}, top_first},
      {"avid-comment.mov",
       {.packets = {ntsc + ntsc}, .tag = "AVDJ", .height = 40},
       bottom_first,
       8},
  };
  for (const Case& each : cases) {
    Reader reader{mux(each.path, each.movie), {.field_order = each.asked}};
    for (const Packet& packet : read_all(reader)) {
      EXPECT_EQ(packet.field_order, each.order) << each.path;
      EXPECT_EQ(packet.hidden_rows, each.hidden_rows) << each.path;
    }
    EXPECT_EQ(reader.info().field_order, each.movie.field_order.value_or(each.order)) << each.path;
  }
}

} // namespace
} // namespace mjpegcl::test
