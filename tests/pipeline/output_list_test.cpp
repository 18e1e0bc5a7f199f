// Outputs as the caller sees them: lists, failures, destinations, padding and orientation.
#include "support/frames.hpp"

#include <gmock/gmock.h>

namespace mjpegcl::test {
namespace {

using testing::HasSubstr;
using namespace std::string_view_literals;

class Outputs : public RouteTest {
protected:
  static Frame decode(const Packet& packet, const Options& options = {}) {
    return Decoder{on_route(options)}.decode(std::span{&packet, 1}).front();
  }
};
INSTANTIATE_TEST_SUITE_P(Routes, Outputs, all_routes, route_name);

Packet with_outputs(Packet packet, std::vector<Output> outputs) {
  packet.outputs = std::move(outputs);
  return packet;
}

TEST_P(Outputs, TheDefaultOneComesFromTheOptions) {
  const Options options{.format = PixelFormat::nv12,
                        .crop = Rect{2, 4, 40, 50},
                        .size = {30, 20},
                        .fit = Fit::pad,
                        .filter = Filter::box,
                        .upright = true};
  const Packet packet = Packet::from(with_exif(encode({}), Orientation::rotate_90));
  const Frame frame = decode(packet, options);
  EXPECT_EQ(frame.output_count(), 1);
  EXPECT_TRUE(same_pixels(frame, reference_frame(with_outputs(packet, {{.format = PixelFormat::nv12,
                                                                        .upright = true,
                                                                        .crop = Rect{2, 4, 40, 50},
                                                                        .size = {30, 20},
                                                                        .fit = Fit::pad,
                                                                        .filter = Filter::box}}))));
}

TEST_P(Outputs, EachIsWhatItWouldBeAlone) {
  const Buffer jpeg = encode({.width = 150, .height = 90});
  const std::vector<Output> outputs{
      {.size = {40, 40}},
      {.memory = Memory::device},
      {.format = PixelFormat::bgra, .crop = Rect{33, 7, 50, 50}, .mirror = true},
      {.format = PixelFormat::gray, .crop = Rect{100, 60, 30, 20}, .size = {9, 9}},
      {.format = PixelFormat::gray, .crop = Rect{3, 2, 30, 20}, .size = {9, 9}},
      {.format = PixelFormat::nv12, .scale = 4}};
  for (const bool damaged : {false, true}) {
    Packet packet = Packet::from(damaged ? erased(jpeg, jpeg.size() - 500, SIZE_MAX) : jpeg);
    packet.tag = 5;
    const Frame frame = decode(with_outputs(packet, outputs));
    ASSERT_EQ(frame.output_count(), outputs.size());
    for (std::size_t number = 0; number < outputs.size(); ++number) {
      const Frame& output = frame.output(number);
      EXPECT_EQ(output.status, damaged ? Status::damaged : Status::clean);
      EXPECT_EQ(output.route, damaged && GetParam() != Route::device ? Route::libjpeg : GetParam());
      EXPECT_EQ(output.tag, 5);
      EXPECT_TRUE(same_pixels(output, reference_frame(with_outputs(packet, {outputs[number]}))));
    }
  }
}

TEST_P(Outputs, OneThatCannotBeMadeFailsAlone) {
  Buffer memory(100);
  const std::array planes{HostPlane{memory, 10}};
  const std::vector<std::pair<Output, const char*>> refused{
      {{.size = {16385, 1}}, "16385x1 pixels is past the limit"},
      {{.crop = Rect{0, 0, 1, 48}, .size = {INT_MAX, 0}}, "past the limit"},
      {{.size = {3000, 3000}}, "memory budget"},
      {{.crop = Rect{60, 0, 5, 5}}, "leaves the picture"},
      {{.scale = 3}, "scale"},
      {{.sample_type = SampleType::float32, .deviation = {1, 0, 1}}, "deviation"},
      {{.size = {4, 4}, .destination = host_destination(planes)}, "cannot hold"}};
  const Packet packet = packet_of({});
  const Output tile{.size = {20, 10}};
  for (const auto& [output, reason] : refused) {
    const Frame frame = decode(with_outputs(packet, {output, tile}), {.memory_budget = 8 << 20});
    EXPECT_EQ(frame.status, Status::failed);
    EXPECT_THAT(frame.reason, HasSubstr(reason));
    EXPECT_EQ(frame.output(1).status, Status::clean);
    EXPECT_TRUE(same_pixels(frame.output(1), reference_frame(with_outputs(packet, {tile}))));
  }
  EXPECT_THAT(memory, testing::Each(0));
}

TEST_P(Outputs, AllFailWithTheirPacket) {
  Packet misaddressed = with_outputs(packet_of({}), {{}, {}});
  misaddressed.destination = host_destination({});
  for (const auto& [packet, error] :
       {std::pair{with_outputs(Packet::from({1, 2, 3}), {{}, {}}), ErrorCode::invalid_data},
        {{.loss = Loss{"gone", 3}, .outputs = {{}, {}}}, ErrorCode::frames_lost},
        {misaddressed, ErrorCode::invalid_argument}}) {
    const Frame frame = decode(packet);
    EXPECT_EQ(frame.error, error);
    EXPECT_EQ(frame.output(1).error, error);
    EXPECT_EQ(frame.lost_frames, packet.loss ? 3 : 0);
  }
}

TEST_P(Outputs, TilesOfAMosaicLeaveTheirNeighboursAlone) {
  constexpr std::size_t tile_bytes = 3 * 21;
  constexpr std::size_t pitch = 3 * tile_bytes;
  Buffer mosaic(pitch * 15, 0xA5);
  std::vector<Packet> packets{packet_of({.width = 100, .height = 30}),
                              packet_of({.width = 17, .height = 80, .progressive = true})};
  for (std::size_t tile = 0; tile < packets.size(); ++tile) {
    const std::array planes{HostPlane{std::span{mosaic}.subspan(2 * tile * tile_bytes), pitch}};
    packets[tile].outputs = {
        {.size = {21, 15}, .fit = Fit::pad, .destination = host_destination(planes)}, {}};
  }
  for (const Frame& frame : Decoder{on_route()}.decode(packets)) {
    const Frame expected = reference_frame(packets[frame.index]);
    EXPECT_EQ(frame.planes[0].data, &mosaic[2 * frame.index * tile_bytes]);
    EXPECT_TRUE(same_pixels(frame, expected));
    EXPECT_TRUE(same_pixels(frame.output(1), expected.output(1)));
  }
  for (std::size_t at = tile_bytes; at < mosaic.size(); at += pitch) {
    EXPECT_THAT(std::span(&mosaic[at], tile_bytes), testing::Each(0xA5));
  }
}

TEST_P(Outputs, YuvIsPaddedAndCroppedOnItsChromaGrid) {
  const Packet packet = packet_of({});
  const Output padded{.format = PixelFormat::yuv420p,
                      .range = Range::limited,
                      .size = {32, 30},
                      .fit = Fit::pad,
                      .pad_color = {255, 0, 0}};
  const Frame frame = decode(with_outputs(
      packet, {padded,
               {.format = PixelFormat::yuv420p, .range = Range::limited, .size = {32, 24}},
               {.format = PixelFormat::nv12, .size = {21, 24}, .fit = Fit::crop},
               {.format = PixelFormat::nv12, .crop = Rect{10, 0, 42, 48}, .size = {21, 24}}}));
  ASSERT_EQ(frame.route, GetParam());
  // Of the six spare rows, two lie above the picture. The bars are BT.601's red.
  constexpr std::array<std::uint8_t, 3> red{81, 90, 240};
  for (std::size_t plane = 0; plane < red.size(); ++plane) {
    const std::size_t two_rows = plane == 0 ? 64 : 16;
    Buffer expected =
        inserted(plane_bytes(frame.output(1), plane), 0, Buffer(two_rows, red[plane]));
    expected.resize(expected.size() + 2 * two_rows, red[plane]);
    EXPECT_EQ(plane_bytes(frame, plane), expected);
  }
  EXPECT_TRUE(same_pixels(frame.output(2), frame.output(3)));
}

TEST_P(Outputs, AlphaIsOpaque) {
  const Frame frame = decode(with_outputs(
      packet_of({}),
      {{.format = PixelFormat::bgra, .size = {7, 9}, .fit = Fit::pad},
       {.format = PixelFormat::rgba, .sample_type = SampleType::float32, .mean = {9, 9, 9}}}));
  EXPECT_EQ(frame.planes[0].row(0)[3], 255);
  EXPECT_EQ(frame.planes[0].row(4)[3], 255);
  EXPECT_EQ(reinterpret_cast<const float*>(frame.output(1).planes[0].data)[3], 1);
}

TEST_P(Outputs, CmykHasEveryFormat) {
  const Frame frame =
      decode(with_outputs(packet_of({.inks = Inks::ycck}), {{.format = PixelFormat::rgb_planar},
                                                            {.format = PixelFormat::yuv},
                                                            {.format = PixelFormat::gray},
                                                            {.format = PixelFormat::nv12},
                                                            {.scale = 4}}));
  EXPECT_EQ(frame.color_space, ColorSpace::rgb);
  EXPECT_TRUE(same_pixels(frame.output(1), frame));
  const auto at = [&](std::size_t plane) { return frame.planes[plane].row(9)[9]; };
  EXPECT_NEAR(frame.output(2).planes[0].row(9)[9], 0.299 * at(0) + 0.587 * at(1) + 0.114 * at(2),
              0.51);
  EXPECT_EQ(plane_bytes(frame.output(3), 0), plane_bytes(frame.output(2), 0));
  EXPECT_EQ(frame.output(4).width, 16);
}

TEST_P(Outputs, AnOrientationIsReportedUntilItIsApplied) {
  const Frame frame = decode(with_outputs(
      Packet::from(with_exif(encode({}), Orientation::rotate_270)), {{}, {.upright = true}}));
  EXPECT_EQ(frame.orientation, Orientation::rotate_270);
  EXPECT_EQ(frame.width, 64);
  EXPECT_EQ(frame.output(1).orientation, Orientation::none);
  EXPECT_EQ(frame.output(1).width, 48);
}

TEST(Orientation, ComesFromExifCommentsAndTheContainer) {
  using enum Orientation;
  const Buffer plain = encode({});
  const Buffer intel = with_segment(plain, 0xFE, "Intel(R) JPEG Library, version 1,5,4,36");
  const Buffer metasoft = with_segment(plain, 0xFE, "Metasoft MJPEG Codec");
  const Buffer exif = with_exif(plain, rotate_180);
  const auto of = [](const Packet& packet) { return probe_packet(packet).orientation; };
  EXPECT_EQ(probe(exif).orientation, rotate_180);
  EXPECT_EQ(of({.data = plain, .orientation = rotate_90}), rotate_90);
  EXPECT_EQ(of({.data = exif, .orientation = rotate_90}), rotate_180);
  EXPECT_EQ(of({.data = intel}), none);
  EXPECT_EQ(of({.data = intel, .has_fourcc = true}), flip);
  EXPECT_EQ(of({.data = metasoft}), flip);
  EXPECT_EQ(of({.data = metasoft, .orientation = rotate_90}), transpose);
  EXPECT_EQ(of({.data = metasoft, .orientation = rotate_180}), mirror);
}

TEST(Orientation, ThatIsMalformedIsIgnored) {
  const Buffer plain = encode({});
  for (const Buffer& jpeg :
       {with_exif(plain, static_cast<Orientation>(9)), with_segment(plain, 0xE1, "Exif\0\0"sv),
        with_segment(plain, 0xE1, "Exif\0\0II*\0\xFF\xFF\xFF\xFF"sv),
        with_segment(plain, 0xE1, "Exif\0\0II*\0\x08\0\0\0\xFF\xFF\x12\x01\x03\0"sv)}) {
    EXPECT_EQ(probe(jpeg).orientation, Orientation::none);
  }
}

TEST(OutputSize, HeedsFieldsScaleAndOrientation) {
  Packet packet = two_fields({.width = 100, .height = 21}, FieldOrder::top_first);
  packet.hidden_rows = 4;
  packet.orientation = Orientation::rotate_90;
  const FrameInfo info = probe_packet(packet);
  EXPECT_EQ(output_size(info, {}), (Size{100, 38}));
  EXPECT_EQ(output_size(info, {.scale = 2, .upright = true}), (Size{20, 50}));
  EXPECT_EQ(output_size(info, {.upright = true, .size = {19, 0}}), (Size{19, 50}));
  EXPECT_THROW(output_size(info, {.size = {200, 0}}, {.max_width = 100}), Error);
}

} // namespace
} // namespace mjpegcl::test
