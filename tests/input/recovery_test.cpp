// Getting frames back from a file whose container is of no use.
#include "input/files.hpp"

#include <cmath>
#include <random>

namespace mjpegcl::test {
namespace {

/// 16-bit samples of a hum with hiss. Quiet ones are full of bytes that look like markers.
std::string sound(std::size_t samples, double loudness, std::mt19937& random) {
  std::string bytes;
  std::normal_distribution hiss{0.0, loudness};
  for (std::size_t at = 0; at < samples; ++at) {
    const auto sample = static_cast<std::int16_t>(loudness * std::sin(at / 9.0) + hiss(random));
    bytes += {static_cast<char>(sample), static_cast<char>(sample >> 8)};
  }
  return bytes;
}

class Recovery : public InFolder {
protected:
  static std::vector<Packet> recover(const std::string& bytes) {
    Reader reader{write("killed.mov", "\0\0\0\0mdat"s + bytes), {.recover = true}};
    return read_all(reader);
  }

  const std::vector<std::string> frames = clip(60);
};

TEST_F(Recovery, SoundBetweenTheFramesIsNoDamage) {
  std::mt19937 random{1};
  for (const double loudness : {0, 30, 300, 6000}) {
    std::string file;
    for (const std::string& frame : frames)
      file += sound(random() % 40'000, loudness, random) + frame;
    const std::vector<Packet> packets = recover(file + sound(999, loudness, random));
    EXPECT_TRUE(contents(packets) == frames) << loudness;
    EXPECT_EQ(packets.back().tag, 8 + file.size() - frames.back().size());
  }
}

TEST_F(Recovery, AFalseStartThatLandsOnAFramesSegmentsIsPassedOver) {
  const std::string false_start = "\xFF\xD8\xFF\xE1\0\x07xyz"s; // Its segment ends after the SOI.
  EXPECT_EQ(contents(recover(frames[0] + false_start + frames[1])),
            std::vector(&frames[0], &frames[2]));
}

TEST_F(Recovery, AThumbnailIsNoFrame) {
  std::string photo = frames[0];
  photo.insert(2, segment(0xE1, "Exif\0\0"s + frames[1]));
  EXPECT_EQ(contents(recover(photo + photo)), std::vector(2, photo));
}

TEST_F(Recovery, DamageIsStillTold) {
  const std::string cut = frames[3].substr(0, frames[3].size() - 100);
  const std::vector<Packet> packets =
      recover(frames[0] + "\0\0"s + frames[1].substr(2) + frames[2] + cut);
  ASSERT_EQ(packets.size(), 4);
  EXPECT_TRUE(packets[1].loss);
  EXPECT_EQ(text_of(packets[2].data), frames[2]);
  EXPECT_EQ(text_of(packets[3].data), cut);
}

TEST_F(Recovery, JunkPastThePacketLimitCostsNoFrame) {
  const std::string junk(4'500'000, 'x');
  write("a.bin", frames[0] + junk + junk + frames[1]);
  Reader reader{"a.bin", {.limits = {.max_packet_bytes = 100'000}, .recover = true}};
  EXPECT_EQ(contents(read_all(reader)), std::vector(&frames[0], &frames[2]));
}

} // namespace
} // namespace mjpegcl::test
