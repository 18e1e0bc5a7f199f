#include "clips/film.hpp"
#include "contenders/pixels.hpp"
#include "contenders/programs.hpp"

#include <mjpegcl/reference.hpp>

#include <gmock/gmock.h>

#include <set>

namespace mjpegcl::bench {
namespace {

Clip small_clip(const Encoding& encoding = {}, int bar_height = 0) {
  return film({"small", 96, 64, encoding, bar_height}, std::array{landscape(200, 150, 1)}, 4);
}

std::string text_of(const Packet& packet) {
  return {packet.data.begin(), packet.data.end()};
}

TEST(Clips, FramesDifferAndSurviveAFile) {
  const Clip clip = small_clip();
  const TemporaryFolder folder;
  save_clip(clip, 4, folder / "saved.mjpeg");
  const Clip loaded = load_clip(folder / "saved.mjpeg", 1 << 20);
  ASSERT_EQ(loaded.packets.size(), 4);
  std::set<std::string> distinct;
  for (std::size_t index = 0; index < 4; ++index) {
    EXPECT_EQ(text_of(loaded[index]), text_of(clip[index]));
    distinct.insert(text_of(clip[index]));
  }
  EXPECT_EQ(distinct.size(), 4);
  EXPECT_EQ(load_clip(folder / "saved.mjpeg", 0).packets.size(), 1);
}

TEST(Clips, WebcamFramesHaveRestartsAndNoTables) {
  const std::string dht = "\xFF\xC4";
  const Clip webcam = small_clip({.huffman_tables = false, .restart_interval = 10});
  EXPECT_EQ(probe(webcam[0].data).restart_interval, 10);
  EXPECT_EQ(text_of(webcam[0]).find(dht), std::string::npos);
  EXPECT_NE(text_of(small_clip()[0]).find(dht), std::string::npos);
}

TEST(Clips, LetterboxHasBlackBars) {
  const Frame frame = ReferenceDecoder{}.decode(small_clip({}, 16)[0]);
  for (const int y : {0, 32, 63}) EXPECT_EQ(std::ranges::max(frame.planes[0].row(y)) > 0, y == 32);
}

TEST(Clips, SpreadOutCopiesHaveAddressesOfTheirOwn) {
  const Clip clip = small_clip();
  const Clip spread = spread_out(clip, 5 * clip.bytes());
  std::set<const void*> addresses;
  for (const Packet& packet : spread.packets) addresses.insert(packet.data.data());
  EXPECT_EQ(addresses.size(), 20);
  EXPECT_EQ(text_of(spread[13]), text_of(clip[13]));
}

TEST(Pixels, CheckTellsOneFrameFromAnother) {
  const Clip clip = small_clip();
  const Frame frame = ReferenceDecoder{}.decode(clip[0]);
  ExactnessCheck check{{}};
  check.add(frame, clip[0]);
  EXPECT_EQ(check.finish(), 1);
  for (const Packet& other : {clip[1], damage(clip[0], 1), Packet::from({1, 2, 3})}) {
    check.add(frame, other);
    EXPECT_THROW(check.finish(), WrongResult);
  }
}

} // namespace
} // namespace mjpegcl::bench
