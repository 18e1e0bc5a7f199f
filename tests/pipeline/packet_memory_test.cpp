// Packets in the decoder's own memory, whose scans a card fetches by itself and unstuffs.
#include "support/fake_opencl.hpp"
#include "support/frames.hpp"

#include <gmock/gmock.h>

namespace mjpegcl::test {
namespace {

class PacketMemory : public testing::Test {
protected:
  /// Puts the JPEGs in one buffer, at all alignments, and some of them far apart. A small scan
  /// would be copied as usual, so those get a trailer.
  std::vector<Packet> place(std::vector<Buffer> jpegs) {
    constexpr std::size_t large = 40'000;
    std::size_t size = 0;
    for (Buffer& jpeg : jpegs) {
      if (jpeg.size() < large)
        jpeg = inserted(inserted(Buffer(large, 7), 0, {0xFF, 0xD9}), 0, jpeg);
      size += jpeg.size() + large;
    }
    const auto memory = decoder.allocate_for_packets(size);
    std::vector<Packet> packets;
    for (std::uint8_t* at = memory.get(); const Buffer& jpeg : jpegs) {
      at += random() % 4 == 0 ? large : random() % 70;
      packets.push_back({.data = {at, jpeg.size()}, .owner = memory});
      at = std::ranges::copy(jpeg, at).out;
    }
    return packets;
  }

  /// Each must get the status and the pixels that it gets on the libjpeg route. Returns how many
  /// the kernels decoded.
  std::size_t expect_as_libjpeg(std::span<const Packet> packets) {
    Decoder libjpeg{{.route = Route::libjpeg}};
    std::size_t by_kernels = 0;
    for (const Frame& frame : decoder.decode(packets)) {
      const Packet& packet = packets[frame.tag];
      const Frame expected = libjpeg.decode({&packet, 1}).front();
      EXPECT_EQ(name(frame.status), name(expected.status)) << frame.tag;
      EXPECT_TRUE(frame.status == Status::clean || frame.reason == expected.reason) << frame.tag;
      EXPECT_TRUE(same_pixels(frame, reference_frame(packet))) << frame.tag;
      by_kernels += frame.route == Route::device ? 1 : 0;
    }
    return by_kernels;
  }

  std::size_t expect_as_libjpeg(std::vector<Buffer> jpegs) {
    std::vector<Packet> packets = place(std::move(jpegs));
    for (std::size_t index = 0; index < packets.size(); ++index) packets[index].tag = index;
    const std::size_t by_kernels = expect_as_libjpeg(packets);
    EXPECT_GT(runs_of(Stage::unstuff_on_device), 0);
    return by_kernels;
  }

  std::ptrdiff_t runs_of(Stage stage) {
    return std::ranges::count(decoder.take_profile(), stage, &StageRun::stage);
  }

  GpuDisguise disguise;
  Decoder decoder{{.route = Route::device, .tuning = {.batches_in_flight = 1}, .profile = true}};
  std::mt19937 random{51};
};

TEST_F(PacketMemory, TinyFrames) {
  const Buffer restarted = encode({.width = 48, .height = 16, .restart_interval = 1});
  EXPECT_EQ(expect_as_libjpeg({encode({.width = 16, .height = 8}), restarted,
                               erased(restarted, restarted.size() - 90, SIZE_MAX)}),
            3);
}

TEST_F(PacketMemory, RandomFramesStayWithTheKernels) {
  std::vector<Buffer> jpegs(150);
  std::ranges::generate(jpegs, [&] { return encode(random_recipe(random, 400)); });
  EXPECT_EQ(expect_as_libjpeg(jpegs), jpegs.size());
}

TEST_F(PacketMemory, AScanMayEndAtAnyByteOfASlice) {
  const Buffer jpeg =
      encode({.width = 400, .height = 200, .quality = 97, .content = Content::noise});
  std::vector<Buffer> jpegs(100);
  for (std::size_t cut = 0; cut < jpegs.size(); ++cut) {
    jpegs[cut] = erased(jpeg, jpeg.size() - cut, SIZE_MAX);
  }
  EXPECT_GT(expect_as_libjpeg(jpegs), 50);
}

TEST_F(PacketMemory, FillBytesAndALastRestartMarkerAreHarmless) {
  const Buffer jpeg = encode({.width = 160, .height = 96, .restart_interval = 7});
  EXPECT_EQ(expect_as_libjpeg({inserted(jpeg, marker_position(jpeg, 0xD2), Buffer(70, 0xFF)),
                               inserted(jpeg, jpeg.size() - 2, {0xFF, 0xD1}),
                               inserted(jpeg, jpeg.size() - 2, Buffer(300, 0))}),
            3);
}

TEST_F(PacketMemory, MarkersThatDamageMakesAreJudgedAsOnTheHost) {
  const std::vector<Buffer> strays{{0xFF},       {0xFF, 0},    {0xFF, 0xFF, 0}, {0xFF, 0xFF, 0xFF},
                                   {0xFF, 0xD0}, {0xFF, 0xD3}, {0xFF, 0xD9},    {0xFF, 0x21}};
  std::vector<Buffer> jpegs(600);
  for (Buffer& jpeg : jpegs) {
    jpeg = encode(random_recipe(random, 100));
    const std::size_t scan_bytes = jpeg.size() - scan_position(jpeg);
    const std::size_t at = jpeg.size() - 1 - random() % (random() % 2 == 0 ? scan_bytes : 3);
    jpeg = inserted(erased(jpeg, at, random() % 3), at, strays[random() % strays.size()]);
  }
  EXPECT_GT(expect_as_libjpeg(jpegs), 100);
}

TEST_F(PacketMemory, BothFieldsOfAFrameAreFetched) {
  const Packet fields = two_fields({.width = 400, .height = 200, .content = Content::noise},
                                   FieldOrder::bottom_first);
  std::vector<Packet> packets = place({{fields.data.begin(), fields.data.end()}});
  packets[0].field_order = fields.field_order;
  EXPECT_EQ(expect_as_libjpeg(packets), 1);
  EXPECT_EQ(runs_of(Stage::unstuff_on_device), 1);
}

TEST_F(PacketMemory, TheHostTakesPaddedScansAndThoseOfOtherDecoders) {
  const Buffer jpeg = encode({});
  EXPECT_EQ(expect_as_libjpeg(place({inserted(jpeg, jpeg.size() - 2, Buffer(200'000, 0))})), 1);
  EXPECT_EQ(runs_of(Stage::unstuff_on_device), 0);

  const std::vector<Packet> outliving = place({jpeg});
  decoder = Decoder{{.route = Route::device, .profile = true}};
  EXPECT_EQ(expect_as_libjpeg(outliving), 1);
  EXPECT_EQ(runs_of(Stage::unstuff_on_device), 0);
}

TEST_F(PacketMemory, IsOrdinaryMemoryIfTheDeviceRefusesIt) {
  const std::vector<Packet> packets = [&] {
    const FailingCall failure{"clCreateBuffer", 0, -4};
    return place({encode({})});
  }();
  EXPECT_EQ(expect_as_libjpeg(packets), 1);
  EXPECT_EQ(runs_of(Stage::unstuff_on_device), 0);
}

} // namespace
} // namespace mjpegcl::test
