// Webcams, against the stand-in of webcam_driver.cpp.
#include "input/files.hpp"

#include <mjpegcl/reader.h>

namespace mjpegcl::test {
namespace {

using testing::HasSubstr;

const std::string webcam = "/dev/video77";

class Webcam : public InFolder {
protected:
  Webcam() {
    for (std::size_t number = 0; number < frames.size(); ++number) {
      write(std::to_string(number) + ".jpg", frames[number]);
    }
  }

  /// Keeps every packet, until the stand-in is unplugged.
  static std::vector<Packet> read_until_unplugged(Reader& reader) {
    std::vector<Packet> packets;
    try {
      while (true) packets.push_back(reader.next().value());
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::hung_up) << error.what();
    }
    return packets;
  }

  /// Whether the bytes lie in one of the device's buffers.
  static bool is_mapped(const Packet& packet) {
    std::istringstream maps{read_file("/proc/self/maps")};
    for (std::string line; std::getline(maps, line);) {
      const auto address = reinterpret_cast<std::uintptr_t>(packet.data.data());
      if (std::stoull(line, nullptr, 16) == address) return line.find("webcam") != line.npos;
    }
    return false;
  }

  const std::vector<std::string> frames = clip(20);
};

TEST_F(Webcam, GivesTheDriversBuffersAndTimes) {
  std::vector<Packet> packets;
  {
    Reader reader{webcam, {.webcam = {{64, 48}, Ratio{10, 1}}}};
    EXPECT_EQ(reader.info().container, "v4l2");
    EXPECT_EQ(reader.info().frame_rate, (Ratio{10, 1}));
    packets = read_until_unplugged(reader);
    ASSERT_EQ(packets.size(), frames.size());
    EXPECT_EQ(packets[0].timestamp, 500'000'000);
    EXPECT_NEAR(reader.info().seconds_at(packets[19].timestamp).value(), 1.9, 1e-9);
  }
  EXPECT_EQ(contents(packets), frames);
  // Once the app holds most of the buffers, frames are copied so that the driver can go on.
  EXPECT_TRUE(is_mapped(packets.front()));
  EXPECT_FALSE(is_mapped(packets.back()));
}

TEST_F(Webcam, FramesThatTheDriverDropsOrSpoilsAreALoss) {
  std::filesystem::remove("5.jpg");
  write("6.jpg", "");
  Reader reader{webcam};
  const std::vector<Packet> packets = read_until_unplugged(reader);
  ASSERT_EQ(packets.size(), 19);
  EXPECT_EQ(packets[5].loss.value().frames, 2);
  EXPECT_NEAR(reader.info().seconds_at(packets[5].timestamp).value(), 5.0 / 30, 1e-5);
  EXPECT_EQ(text_of(packets[6].data), frames[7]);
}

TEST_F(Webcam, ListsItsModesAndRefusesOthers) {
  const std::vector<WebcamMode> modes = webcam_modes(webcam);
  ASSERT_EQ(modes.size(), 3);
  EXPECT_EQ(modes[1].rate, (Ratio{10, 1}));
  EXPECT_EQ(modes[2].size, (Size{1280, 720}));
  mjpegcl_webcam_mode mode{};
  EXPECT_EQ(mjpegcl_get_webcam_mode(webcam.c_str(), 2, &mode), MJPEGCL_OK);
  EXPECT_EQ(std::pair(mode.width, mode.rate_numerator), std::pair(1280, 30));
  EXPECT_EQ(mjpegcl_get_webcam_mode(webcam.c_str(), 3, &mode), MJPEGCL_END);

  EXPECT_THAT(refusal({webcam}, {.webcam = {{800, 600}}}), HasSubstr("no MJPEG mode of 800x600"));
  EXPECT_THAT(refusal({webcam}, {.webcam = {{1280, 720}, Ratio{10, 1}}}),
              HasSubstr("at that rate"));
  EXPECT_THAT(refusal({"/dev/video78"}), HasSubstr("/dev/video78: cannot open it"));
}

} // namespace
} // namespace mjpegcl::test
