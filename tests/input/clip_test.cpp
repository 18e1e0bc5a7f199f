// Frames in any order. A Reader on the same input says what each must be.
#include "input/muxer.hpp"

#include <mjpegcl/clip.h>
#include <mjpegcl/clip.hpp>

#include <fstream>
#include <future>
#include <numeric>
#include <random>

namespace mjpegcl::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

auto fields_of(const Packet& packet) {
  return std::tuple{
      text_of(packet.data), packet.tag,    packet.timestamp,  packet.field_order,
      packet.hidden_rows,   packet.matrix, packet.has_fourcc, packet.loss.has_value()};
}

/// Asks for every frame, in a random order and from several threads.
void expect_as_read_in_turn(const std::string& input, const ReaderOptions& options = {}) {
  SCOPED_TRACE(input);
  Reader reader{input, options};
  std::vector<Packet> expected;
  for (const Packet& packet : read_all(reader)) {
    expected.insert(expected.end(), packet.loss ? packet.loss->frames : 1, packet);
  }
  const Clip clip{input, options};
  const auto check = [&](unsigned seed) {
    std::vector<std::uint64_t> numbers(expected.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    std::shuffle(numbers.begin(), numbers.end(), std::mt19937{seed});
    for (std::size_t at = 0; const Packet& packet : clip.packets(numbers)) {
      const Packet& wanted = expected[numbers[at++]];
      EXPECT_TRUE(wanted.loss ? packet.loss && packet.loss->frames == 1
                              : fields_of(packet) == fields_of(wanted))
          << "frame " << numbers[at - 1];
    }
  };
  const auto other = std::async(std::launch::async, check, 1);
  check(2);
  EXPECT_EQ(clip.frame_count(), expected.size());
  EXPECT_THAT([&] { std::ignore = clip.packet(expected.size()); },
              ThrowsMessage<Error>(HasSubstr("there is no frame")));
}

/// By this process, so far.
std::uint64_t bytes_read() {
  std::string label;
  std::uint64_t bytes = 0;
  std::ifstream{"/proc/self/io"} >> label >> bytes;
  return bytes;
}

class Clips : public InFolder {
protected:
  const std::vector<std::string> frames = clip(40);
  const std::string large = jpeg({.width = 640, .height = 480, .content = Content::noise});
};

TEST_F(Clips, RawStreamsAndFoldersGiveTheReadersPackets) {
  expect_as_read_in_turn(write("plain.mjpeg", join(frames)));
  expect_as_read_in_turn("plain.mjpeg", {.field_order = FieldOrder::top_first});
  const std::string headless = frames[3].substr(frames[3].find("\xFF\xDA") + 14);
  expect_as_read_in_turn(
      write("lossy.mjpeg", frames[0] + frames[1] + "junk" + frames[2] + headless + frames[4]));

  std::filesystem::create_directory("folder");
  write("folder/1.jpg", frames[0]);
  write("folder/2.mjpeg", frames[1] + frames[2]);
  write("folder/3.jpg", "\x89PNG");
  write("folder/4.jpg", frames[3]);
  expect_as_read_in_turn("folder");
  EXPECT_EQ(Clip{"folder"}.file_index(4), 3);
}

TEST_F(Clips, AScanGoesNoFurtherThanIsAskedFor) {
  write("long.mjpeg", join(std::vector(400, large)));
  const std::uint64_t before = bytes_read();
  const Clip clip{"long.mjpeg"};
  EXPECT_EQ(text_of(clip.packet(5).data), large);
  EXPECT_LT(bytes_read() - before, 400 * large.size() / 4);

  EXPECT_EQ(clip.frame_count(), 400);
  const std::uint64_t after_scan = bytes_read();
  EXPECT_EQ(text_of(clip.packet(399).data), large);
  EXPECT_LT(bytes_read() - after_scan, 2 * large.size());
  EXPECT_EQ(clip.duration(), std::nullopt);
  EXPECT_THAT([&] { std::ignore = clip.frame_at(1); },
              ThrowsMessage<Error>(HasSubstr("no timestamps")));
}

TEST_F(Clips, AnInterruptedScanCanGoOn) {
  bool is_interrupted = false;
  const Clip clip{write("a.mjpeg", join(frames)), {.interrupted = [&] { return is_interrupted; }}};
  is_interrupted = true;
  EXPECT_THROW(std::ignore = clip.frame_count(), Error);
  is_interrupted = false;
  EXPECT_EQ(clip.frame_count(), frames.size());
  EXPECT_THAT([] { Clip{"-"}; }, ThrowsMessage<Error>(HasSubstr("only a file or a folder")));
}

TEST_F(Clips, TheCApiGivesAnyFrames) {
  mjpegcl_clip* clip = nullptr;
  ASSERT_EQ(mjpegcl_clip_open(write("a.mjpeg", join(frames)).c_str(), nullptr, &clip), MJPEGCL_OK);
  std::array<std::uint64_t, 3> numbers{3, 1, 39};
  std::array<mjpegcl_packet, 3> packets{};
  for (mjpegcl_packet& packet : packets) packet.struct_size = sizeof packet;
  ASSERT_EQ(mjpegcl_clip_read(clip, numbers.data(), 3, packets.data()), MJPEGCL_OK);
  for (std::size_t at = 0; at < packets.size(); ++at) {
    mjpegcl_packet jpeg = packets[at];
    ASSERT_EQ(mjpegcl_standalone_jpeg(&packets[at], nullptr, &jpeg), MJPEGCL_OK);
    packets[at].release(packets[at].owner);
    EXPECT_EQ(text_of({jpeg.data, jpeg.size}), frames[numbers[at]]);
    jpeg.release(jpeg.owner);
  }
  numbers[1] = 40;
  EXPECT_EQ(mjpegcl_clip_read(clip, numbers.data(), 3, packets.data()), MJPEGCL_END);
  std::uint64_t count = 0;
  EXPECT_EQ(mjpegcl_clip_get_length(clip, &count, nullptr), MJPEGCL_OK);
  EXPECT_EQ(count, 40);
  EXPECT_EQ(mjpegcl_clip_frame_at(clip, 0, &count), MJPEGCL_ERROR_INVALID_ARGUMENT);
  mjpegcl_clip_destroy(clip);
}

#ifdef MJPEGCL_WITH_LIBAVFORMAT

TEST_F(Clips, ContainersGiveTheReadersPackets) {
  std::vector<std::string> fields;
  for (const std::string& field : clip(10, {.height = 24})) fields.push_back(field + field);
  for (const std::string kind : {"avi", "mov", "mkv", "asf", "nut"}) {
    expect_as_read_in_turn(
        mux("a." + kind, {.packets = frames, .is_bt709 = true, .has_audio = true}));
    EXPECT_EQ(Clip{"a." + kind}.has_index(), kind != "asf" && kind != "nut") << kind;
    expect_as_read_in_turn(mux("fields." + kind, {.packets = fields}));
  }
  expect_as_read_in_turn(
      mux("fragments.mov", {.packets = frames, .options = "movflags=frag_keyframe"}));
}

TEST_F(Clips, FramesThatBorrowTablesGetThem) {
  std::vector<std::string> packets = frames;
  for (std::string& packet : std::span{packets}.subspan(5)) {
    for (int table = 0; table < 2; ++table) packet.erase(packet.find("\xFF\xDB"), 69);
  }
  expect_as_read_in_turn(mux("a.avi", {.packets = packets}));
}

TEST_F(Clips, AnIndexSparesAllOtherFrames) {
  for (const std::string kind : {"avi", "mov", "mkv"}) {
    mux("long." + kind, {.packets = std::vector(100, large), .width = 640, .height = 480});
    const std::uint64_t before = bytes_read();
    const Clip clip{"long." + kind};
    EXPECT_EQ(text_of(clip.packet(clip.frame_count() - 1).data), large);
    EXPECT_LT(bytes_read() - before, 8 * large.size()) << kind;
  }
}

TEST_F(Clips, AnIndexThatIsWrongOrMissingGivesWayToAScan) {
  const std::string whole = read_file(mux("a.avi", {.packets = frames}));
  expect_as_read_in_turn(write("unfinished.avi", whole.substr(0, whole.find(frames[30]) + 100)));

  std::string wrong_size = whole;
  wrong_size[whole.rfind("idx1") + 8 + 20 * 16 + 12] &= 0x0F;
  expect_as_read_in_turn(write("wrong-size.avi", wrong_size));

  std::string wiped = whole;
  wiped.replace(whole.find(frames[20]) - 8, 300, 300, '\0');
  expect_as_read_in_turn(write("wiped.avi", wiped));

  const std::string matroska = read_file(mux("a.mkv", {.packets = frames}));
  expect_as_read_in_turn(write("cut.mkv", matroska.substr(0, matroska.find(frames[30]))));
}

TEST_F(Clips, ATimeGivesTheFrameThatIsShowing) {
  for (const std::string kind : {"avi", "mov", "mkv", "nut"}) {
    SCOPED_TRACE(kind);
    const Clip stalled{mux("a." + kind, {.packets = clip(6), .timestamps = {0, 1, 2, 3, 9, 10}})};
    for (const auto& [time, number] :
         {std::pair{0.0, 0}, {0.06, 1}, {2.0 / 30, 2}, {0.1, 3}, {0.29, 3}, {0.3, 4}, {0.36, 5}}) {
      EXPECT_EQ(stalled.frame_at(time), number) << time;
    }
    for (const double outside : {-0.1, 0.4, std::nan("")})
      EXPECT_EQ(stalled.frame_at(outside), std::nullopt);
    EXPECT_NEAR(stalled.duration().value(), 11.0 / 30, 0.002);
  }
}

#endif

} // namespace
} // namespace mjpegcl::test
