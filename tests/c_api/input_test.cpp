#include "c_api/handles.hpp"

#include <mjpegcl/reader.h>

#include <unistd.h>

#include <fstream>

namespace mjpegcl::test {
namespace {

using CReader = Owned<mjpegcl_reader, mjpegcl_reader_destroy>;

CReader open_reader(const std::string& input) {
  mjpegcl_reader* reader = nullptr;
  EXPECT_EQ(mjpegcl_reader_open(input.c_str(), nullptr, &reader), MJPEGCL_OK)
      << mjpegcl_last_error();
  return CReader{reader};
}

CFrame next_frame(const CReader& reader, const CDecoder& decoder) {
  const mjpegcl_frame* frame = nullptr;
  EXPECT_GE(mjpegcl_reader_decode(reader.get(), decoder.get(), &frame), MJPEGCL_OK)
      << mjpegcl_last_error();
  return CFrame{frame};
}

TEST(CProbe, ReadsTheHeadersOrNamesTheFault) {
  const Buffer jpeg = encode({.restart_interval = 3, .progressive = true, .limited_range = true});
  auto info = sized<mjpegcl_frame_info>();
  ASSERT_EQ(mjpegcl_probe(jpeg.data(), jpeg.size(), nullptr, &info), MJPEGCL_OK);
  EXPECT_EQ(info.width, 64);
  EXPECT_EQ(info.height, 48);
  EXPECT_EQ(info.color_space, MJPEGCL_COLOR_YCBCR);
  EXPECT_EQ(info.range, MJPEGCL_RANGE_LIMITED);
  EXPECT_EQ(info.sampling[0].horizontal, 2);
  EXPECT_EQ(info.restart_interval, 3);
  EXPECT_STREQ(info.process, "progressive");
  EXPECT_STRNE(info.libjpeg_reason, "");

  EXPECT_EQ(mjpegcl_probe(jpeg.data(), 20, nullptr, &info), MJPEGCL_ERROR_INVALID_DATA);
  auto options = sized<mjpegcl_options>();
  options.max_height = 47;
  EXPECT_EQ(mjpegcl_probe(jpeg.data(), jpeg.size(), &options, &info), MJPEGCL_ERROR_LIMIT_EXCEEDED);
}

TEST(CSplitter, GivesPacketsThatOutliveIt) {
  const Buffer jpeg = encode({});
  mjpegcl_splitter* splitter = nullptr;
  ASSERT_EQ(mjpegcl_splitter_create(nullptr, &splitter), MJPEGCL_OK);
  auto first = sized<mjpegcl_packet>();
  auto last = sized<mjpegcl_packet>();
  mjpegcl_splitter_push(splitter, jpeg.data(), jpeg.size());
  mjpegcl_splitter_push(splitter, jpeg.data(), jpeg.size() - 2); // No EOI.
  ASSERT_EQ(mjpegcl_splitter_next(splitter, &first), MJPEGCL_OK);
  EXPECT_EQ(mjpegcl_splitter_next(splitter, &last), MJPEGCL_AGAIN);
  mjpegcl_splitter_finish(splitter);
  ASSERT_EQ(mjpegcl_splitter_next(splitter, &last), MJPEGCL_OK);
  mjpegcl_splitter_destroy(splitter);

  EXPECT_EQ(Buffer(first.data, first.data + first.size), jpeg);
  first.release(first.owner);
  EXPECT_EQ(last.tag, jpeg.size());
  const CDecoder decoder = create();
  ASSERT_EQ(mjpegcl_decoder_send(decoder.get(), &last, 0), MJPEGCL_OK);
  EXPECT_TRUE(is_exact(receive(decoder), jpeg));
}

TEST(CReader, GivesThePacketsOrTheFramesOfAFile) {
  const std::string path = testing::TempDir() + "c-reader-" + std::to_string(getpid());
  std::vector<Buffer> jpegs;
  for (std::ofstream file{path}; jpegs.size() < 9;) {
    const Buffer& jpeg = jpegs.emplace_back(encode({.seed = static_cast<unsigned>(jpegs.size())}));
    std::ranges::copy(jpeg, std::ostreambuf_iterator{file});
  }
  const CReader reader = open_reader(path);
  std::filesystem::remove(path);

  auto packet = sized<mjpegcl_packet>();
  ASSERT_EQ(mjpegcl_reader_next(reader.get(), &packet), MJPEGCL_OK);
  EXPECT_EQ(Buffer(packet.data, packet.data + packet.size), jpegs[0]);
  packet.release(packet.owner);

  auto options = sized<mjpegcl_options>();
  options.max_frames_in_flight = 3;
  const CDecoder decoder = create(options);
  for (const Buffer& jpeg : std::span{jpegs}.subspan(1)) {
    EXPECT_TRUE(is_exact(next_frame(reader, decoder), jpeg));
  }
  EXPECT_FALSE(next_frame(reader, decoder));
}

TEST(CReader, TellsOfALostFrameAtItsPlace) {
  const std::string path = testing::TempDir() + "c-loss-" + std::to_string(getpid());
  const Buffer jpeg = encode({});
  const std::string whole{jpeg.begin(), jpeg.end()};
  std::ofstream{path} << whole << whole.substr(700) << whole;
  const CReader reader = open_reader(path);
  std::filesystem::remove(path);
  const CDecoder decoder = create();

  auto packet = sized<mjpegcl_packet>();
  for (int count = 0; count < 2; ++count) {
    ASSERT_EQ(mjpegcl_reader_next(reader.get(), &packet), MJPEGCL_OK);
    EXPECT_EQ(packet.lost_frames, count);
    ASSERT_EQ(mjpegcl_decoder_send(decoder.get(), &packet, -1), MJPEGCL_OK);
  }
  EXPECT_TRUE(is_exact(receive(decoder), jpeg));
  const CFrame lost = receive(decoder);
  EXPECT_EQ(std::tuple(lost->error, lost->lost_frames, lost->timestamp, lost->tag),
            std::tuple(MJPEGCL_ERROR_FRAMES_LOST, 1U, 1, jpeg.size()));
  EXPECT_THAT(lost->reason, HasSubstr("headers are gone"));

  // The structs of the first release end ahead of the members that tell of a loss or a track.
  packet.struct_size = offsetof(mjpegcl_packet, lost_frames);
  ASSERT_EQ(mjpegcl_reader_next(reader.get(), &packet), MJPEGCL_OK);
  EXPECT_EQ(std::tuple(packet.timestamp, packet.lost_frames), std::tuple(2, 1U));
  packet.release(packet.owner);
  auto info = sized<mjpegcl_stream_info>();
  info.struct_size = offsetof(mjpegcl_stream_info, start_time);
  EXPECT_EQ(mjpegcl_reader_get_info(reader.get(), &info), MJPEGCL_OK);
  auto track = sized<mjpegcl_track_info>();
  EXPECT_EQ(mjpegcl_reader_get_track(reader.get(), 1, &track), MJPEGCL_END);
}

TEST(CReader, DoesNotWaitForTheFrameAfterALiveOne) {
  const Buffer jpeg = encode({});
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  ASSERT_EQ(write(ends[1], jpeg.data(), jpeg.size()), jpeg.size());
  const CReader reader = open_reader("/dev/fd/" + std::to_string(ends[0]));
  auto info = sized<mjpegcl_stream_info>();
  ASSERT_EQ(mjpegcl_reader_get_info(reader.get(), &info), MJPEGCL_OK);
  ASSERT_TRUE(info.is_live);
  EXPECT_TRUE(is_exact(next_frame(reader, create()), jpeg));
  for (const int end : ends) close(end);
}

TEST(CReader, NamesAnInputThatIsNotThere) {
  mjpegcl_reader* reader = nullptr;
  EXPECT_EQ(mjpegcl_reader_open("no-such-clip.avi", nullptr, &reader), MJPEGCL_ERROR_IO);
  EXPECT_THAT(mjpegcl_last_error(), HasSubstr("no-such-clip.avi"));
}

} // namespace
} // namespace mjpegcl::test
