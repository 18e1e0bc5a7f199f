// Camera habits, damage and refusals: a frame's status is the same on every route.
#include "fallback/idct_probe.hpp"
#include "support/frames.hpp"

#include <gmock/gmock.h>

namespace mjpegcl::test {
namespace {

using testing::HasSubstr;

constexpr std::uint8_t sof0 = 0xC0;
constexpr std::uint8_t dht = 0xC4;
constexpr std::uint8_t rst0 = 0xD0;
constexpr std::uint8_t dqt = 0xDB;

const Buffer& plain() {
  static const Buffer jpeg = encode({.width = 160, .height = 96});
  return jpeg;
}

const Buffer& restarted() {
  static const Buffer jpeg = encode({.width = 160, .height = 96, .restart_interval = 7});
  return jpeg;
}

Buffer changed(Buffer jpeg, std::size_t at, const Buffer& bytes) {
  return inserted(erased(std::move(jpeg), at, bytes.size()), at, bytes);
}

Buffer before_eoi(const Buffer& jpeg, const Buffer& bytes) {
  return inserted(jpeg, jpeg.size() - 2, bytes);
}

Buffer before_each_restart(Buffer jpeg, const Buffer& bytes) {
  for (std::size_t at = jpeg.size() - 2; at-- > scan_position(jpeg);) {
    if (jpeg[at] == 0xFF && jpeg[at + 1] / 8 == rst0 / 8) jpeg = inserted(jpeg, at, bytes);
  }
  return jpeg;
}

/// Clears the last of the one bits that fill the scan's last byte.
Buffer without_fill(Buffer jpeg) {
  jpeg[jpeg.size() - 3] &= 0xFEU;
  return jpeg;
}

Buffer in_frame_header(std::size_t offset, const Buffer& bytes) {
  return changed(plain(), marker_position(plain(), sof0) + offset, bytes);
}

struct Case {
  const char* what;
  Buffer jpeg;
  const char* reason = "";
  bool kernels_conceal_it = false;
};

class Statuses : public RouteTest {};
INSTANTIATE_TEST_SUITE_P(Routes, Statuses, all_routes, route_name);

TEST_P(Statuses, CameraHabitsAreCleanAndStayOnTheRoute) {
  const std::size_t restart = marker_position(restarted(), rst0 + 2);
  const Buffer thumbnail = encode({.width = 8, .height = 8, .tables = Tables::omitted});
  const std::size_t app1 = thumbnail.size() + 2;
  Buffer spare_among_padding(400, 0);
  for (std::size_t at = 0; at < 32; ++at) spare_among_padding[at * 11] = 0x55;

  const std::vector<Case> cases{
      {"no DHT", encode({.width = 160, .height = 96, .tables = Tables::omitted})},
      {"no APPn", erased(plain(), 2, 18)},
      {"a short APP0", inserted(plain(), 2, {0xFF, 0xE0, 0, 4, 'A', 'V'})},
      {"markers in APP4", inserted(plain(), 2, {0xFF, 0xE4, 0, 6, 0xFF, 0xD9, 0xFF, 0xDA})},
      {"a thumbnail", inserted(plain(), 2,
                               inserted(thumbnail, 0,
                                        {0xFF, 0xE1, static_cast<std::uint8_t>(app1 / 256),
                                         static_cast<std::uint8_t>(app1)}))},
      {"junk between segments", inserted(plain(), marker_position(plain(), dqt), Buffer(300, 7))},
      {"a stray first byte", inserted(plain(), 0, {0})},
      {"a DNL ahead of the frame header", inserted(plain(), 2, {0xFF, 0xDC, 0, 0})},
      {"a doubled SOI", inserted(plain(), 0, {0xFF, 0xD8})},
      {"DRI twice", inserted(restarted(), 2, {0xFF, 0xDD, 0, 4, 0, 3})},
      {"zeroed SOS fields", changed(plain(), scan_position(plain()) - 3, {0, 0, 0})},
      {"fill among headers", inserted(plain(), marker_position(plain(), dht), Buffer(5, 0xFF))},
      {"fill ahead of RST", inserted(restarted(), restart, Buffer(70, 0xFF))},
      {"no EOI", erased(plain(), plain().size() - 2, 2)},
      {"bytes after EOI", inserted(plain(), plain().size(), restarted())},
      {"32 spare bytes ahead of each RST", before_each_restart(restarted(), Buffer(32, 0x55))},
      {"spare bytes ahead of EOI only", before_eoi(restarted(), {0x55})},
      {"a last byte that is filled with a zero bit", without_fill(plain())},
      {"32 spare bytes ahead of EOI", before_eoi(plain(), Buffer(32, 0x55))},
      {"32 spare bytes among zeros", before_eoi(plain(), spare_among_padding)},
      {"padding to a fixed size", before_eoi(plain(), Buffer(200'000, 0))},
      {"FF and then zero padding", before_eoi(plain(), {0xFF, 0xFF, 0xFF, 0, 0, 0})},
      {"a last restart marker", before_eoi(restarted(), {0xFF, rst0 + 1})},
  };
  const Frame expected = reference_frame({.data = plain()});
  Decoder decoder{on_route()};
  for (const Case& test : cases) {
    const Frame frame = decoder.decode(test.jpeg);
    EXPECT_EQ(name(frame.status), "clean") << test.what << ": " << frame.reason;
    EXPECT_EQ(name(frame.route), name(GetParam())) << test.what;
    EXPECT_TRUE(same_pixels(frame, expected)) << test.what;
  }
}

TEST_P(Statuses, DamageGetsLibjpegsPixelsAndAReason) {
  const std::size_t restart = marker_position(restarted(), rst0 + 2);
  const std::size_t interval = marker_position(restarted(), rst0 + 3) - restart;
  const Buffer all_ones{0xFF, 0, 0xFF, 0, 0xFF, 0, 0xFF, 0, 0xFF, 0, 0xFF, 0};
  const Buffer progressive = encode({.progressive = true});
  const std::vector<Case> cases{
      {"cut in half", erased(plain(), plain().size() / 2, SIZE_MAX), "ends early", true},
      {"cut at a restart marker", erased(restarted(), restart, SIZE_MAX), "ends early", true},
      {"cut after a restart marker", erased(restarted(), restart + 2, SIZE_MAX), "ends early"},
      {"no scan data", erased(plain(), scan_position(plain()), SIZE_MAX), "ends early"},
      {"the last bytes lost", erased(plain(), plain().size() - 6, 4), "ends early", true},
      {"an interval cut short", erased(restarted(), restart - 20, 20), "ends early"},
      {"a bad code", inserted(plain(), scan_position(plain()), all_ones), "bad code"},
      {"a lost interval", erased(restarted(), restart, interval), "restart marker"},
      {"a wrong restart", changed(restarted(), restart + 1, {rst0 + 6}), "restart marker"},
      {"33 spare bytes at RST", before_each_restart(restarted(), Buffer(33, 0x55)), "more bytes"},
      {"a spare byte at one RST only", inserted(restarted(), restart, {0x55}), "more bytes"},
      {"a spare byte with no fill ahead", before_eoi(without_fill(plain()), {0x55}), "more bytes"},
      {"33 spare bytes at EOI", before_eoi(plain(), Buffer(33, 0x55)), "more bytes"},
      {"progressive, cut", erased(progressive, progressive.size() - 200, SIZE_MAX), "ends early"},
  };
  for (const Memory memory : {Memory::host, Memory::device}) {
    Decoder decoder{on_route({.memory = memory})};
    for (const Case& test : cases) {
      const Frame frame = decoder.decode(test.jpeg);
      EXPECT_EQ(name(frame.status), "damaged") << test.what;
      const bool stays = GetParam() == Route::device && test.kernels_conceal_it;
      EXPECT_EQ(name(frame.route), stays ? "device" : "libjpeg") << test.what;
      EXPECT_EQ(frame.memory, memory) << test.what;
      EXPECT_THAT(frame.reason, HasSubstr(test.reason)) << test.what;
      EXPECT_TRUE(same_pixels(frame, reference_frame({.data = test.jpeg}))) << test.what;
    }
  }
}

TEST_P(Statuses, WhatCannotBeDecodedIsRefusedByName) {
  const std::vector<Case> cases{
      {"nothing", {}, "empty"},
      {"text", {'<', 'h', '1', '>'}, "not a JPEG"},
      {"a lost SOI", changed(plain(), 0, {0, 0}), "start-of-image"},
      {"cut headers", erased(plain(), 100, SIZE_MAX), "inside its headers"},
      {"12 bits", in_frame_header(4, {12}), "12-bit"},
      {"lossless", in_frame_header(1, {0xC3}), "lossless"},
      {"hierarchical", in_frame_header(1, {0xC5}), "hierarchical"},
      {"JPEG-LS", in_frame_header(1, {0xF7}), "JPEG-LS"},
      {"no height", in_frame_header(5, {0, 0}), "DNL"},
      {"3 to 2", in_frame_header(11, {0x31, 0, 2, 0x21}), "fractional"},
      {"too wide", in_frame_header(7, {0x40, 1}), "limit of 16384x16384"},
      {"a huge claim", in_frame_header(5, {0x40, 0, 0x40, 0}), "pixels a byte"},
      {"no DQT", erased(plain(), marker_position(plain(), dqt), 69), "quantisation table"},
  };
  Decoder decoder{on_route()};
  for (const Case& test : cases) {
    const Frame frame = decoder.decode(test.jpeg);
    EXPECT_EQ(name(frame.status), "failed") << test.what;
    EXPECT_THAT(frame.reason, HasSubstr(test.reason)) << test.what;
    EXPECT_NE(frame.error, ErrorCode::none) << test.what;
    EXPECT_EQ(frame.plane_count, 0) << test.what;
  }
  EXPECT_EQ(decoder.configuration().peak_memory, 0);
}

TEST_P(Statuses, TheCallerCanChangeEachLimit) {
  const Buffer progressive = encode({.progressive = true});
  for (const auto& [limits, reason] : std::vector<std::pair<Limits, const char*>>{
           {{.max_width = 63}, "limit of 63x16384"},
           {{.max_height = 47}, "limit of 16384x47"},
           {{.max_packet_bytes = 100}, "limit of 100 bytes"},
           {{.max_scans = 9}, "limit of 9"}}) {
    const Frame frame = Decoder{on_route({.limits = limits})}.decode(progressive);
    EXPECT_EQ(frame.error, ErrorCode::limit_exceeded);
    EXPECT_THAT(frame.reason, HasSubstr(reason));
  }
  const Limits just_enough{64, 48, progressive.size(), 10};
  EXPECT_EQ(Decoder{on_route({.limits = just_enough})}.decode(progressive).status, Status::clean);
  expect_exact(std::vector<Recipe>{{.width = 20000, .height = 8}},
               on_route({.limits = {.max_width = 20000}}));
}

TEST_P(Statuses, OtherProcessesAreCleanOnTheLibjpegRoute) {
  // Quantisers of 255 take the samples far outside the range in which libjpeg-turbo's builds agree.
  // At a reduced scale the kernels follow none of them.
  const Buffer overflowing = changed(plain(), marker_position(plain(), dqt) + 5, Buffer(64, 255));
  Decoder decoder{on_route({.scale = 2})};
  for (const Case& test : std::vector<Case>{{"", encode({.progressive = true}), "progressive"},
                                            {"", encode({.arithmetic = true}), "arithmetic"},
                                            {"", overflowing, "range"}}) {
    const Frame frame = decoder.decode(test.jpeg);
    EXPECT_EQ(name(frame.status), "clean") << test.reason;
    EXPECT_EQ(name(frame.route), "libjpeg") << test.reason;
    if (GetParam() == Route::libjpeg) {
      EXPECT_EQ(frame.reason, ""); // It has left no other route.
    } else {
      EXPECT_THAT(frame.reason, HasSubstr(test.reason));
    }
    EXPECT_TRUE(same_pixels(frame, reference_frame({.data = test.jpeg}, {.scale = 2})))
        << test.reason;
  }
}

TEST_P(Statuses, BlocksThatOverflowHaveThePixelsOfTheLibjpegInUse) {
  std::mt19937 random{13};
  Decoder decoder{on_route()};
  int on_route = 0;
  for (int round = 0; round < 200; ++round) {
    Buffer quantizers(64);
    const unsigned largest = 1 + random() % 255;
    std::ranges::generate(quantizers, [&] { return random() % (largest + 1); });
    Buffer jpeg =
        encode({.quality = 100, .content = static_cast<Content>(round % 6), .seed = largest});
    jpeg = changed(jpeg, marker_position(jpeg, dqt) + 5, quantizers);
    const Frame frame = decoder.decode(jpeg);
    EXPECT_TRUE(same_pixels(frame, reference_frame({.data = jpeg}))) << round;
    on_route += frame.route == GetParam() ? 1 : 0;
  }
  EXPECT_TRUE(on_route > 100 || !fallback::has_x86_simd_idct()) << on_route;
}

/// A picture whose blocks are all alike, so that a walk that starts at a wrong bit stays wrong.
/// Its rows are copied, which is far quicker than encoding them.
Buffer endless_stripes(int block_rows) {
  const auto with_rows = [](int rows) {
    return encode({.width = 16384,
                   .height = 8 * rows,
                   .color_space = ColorSpace::gray,
                   .sampling = {{{1, 1}}},
                   .quality = 35, // At most other qualities, some walk does fall into step.
                   .content = Content::stripes});
  };
  Buffer jpeg = with_rows(3);
  const std::size_t row_bytes = jpeg.size() - with_rows(2).size();
  const std::size_t middle = jpeg.size() / 2;
  const Buffer row(&jpeg[middle], &jpeg[middle + row_bytes]);
  Buffer more;
  for (int rows = 3; rows < block_rows; ++rows) more.insert(more.end(), row.begin(), row.end());
  const int height = 8 * block_rows;
  return changed(inserted(jpeg, middle, more), marker_position(jpeg, sof0) + 5,
                 {static_cast<std::uint8_t>(height / 256), static_cast<std::uint8_t>(height)});
}

TEST(Repair, GivesUpOnAScanThatItWouldHaveToWalkForTooLong) {
  const Options options{.format = PixelFormat::gray, .scale = 8, .route = Route::device};
  Decoder decoder{options};
  EXPECT_EQ(name(decoder.decode(endless_stripes(4)).route), "device");
  const Buffer jpeg = endless_stripes(1000);
  const Frame frame = decoder.decode(jpeg);
  EXPECT_EQ(name(frame.status), "clean");
  EXPECT_EQ(frame.reason, "the kernels could not find its blocks");
  EXPECT_TRUE(same_pixels(frame, reference_frame({.data = jpeg}, options)));
}

void expect_same_verdict(const Frame& frame, const Frame& expected) {
  EXPECT_EQ(name(frame.status), name(expected.status)) << frame.index << expected.reason;
  if (frame.status == Status::damaged) {
    EXPECT_EQ(frame.reason, expected.reason) << frame.index;
  }
}

TEST(CutFrames, TheKernelsConcealThemAsLibjpegDoes) {
  std::mt19937 random{12};
  std::vector<Packet> packets;
  while (packets.size() < 1500) {
    const Buffer jpeg = encode(random_recipe(random, 150));
    const std::size_t scan = scan_position(jpeg);
    const std::size_t at = scan + random() % (jpeg.size() - scan);
    // Every third has lost a stretch in the middle, and the others their end.
    packets.push_back(
        Packet::from(erased(jpeg, at, random() % 3 == 0 ? jpeg.size() / 8 : SIZE_MAX)));
  }
  for (const int scale : {1, 8}) {
    Decoder libjpeg{{.scale = scale, .route = Route::libjpeg}};
    std::map<std::string, int> concealed;
    Decoder{{.scale = scale, .route = Route::device}}.decode(packets, [&](const Frame& frame) {
      const Packet& packet = packets[frame.index];
      expect_same_verdict(frame, libjpeg.decode(packet.data));
      if (frame.route != Route::device || frame.status != Status::damaged) return;
      EXPECT_TRUE(same_pixels(frame, reference_frame(packet, {.scale = scale}))) << frame.index;
      ++concealed[frame.reason];
    });
    EXPECT_GT(concealed["the scan ends early"], 600);
    EXPECT_GT(concealed["the scan has a bad code"], 5);
  }
}

Packet mutant(std::mt19937& random) {
  Buffer jpeg = encode(random_recipe(random, 120));
  const std::size_t from = random() % 3 == 0 ? 0 : scan_position(jpeg);
  const std::size_t at = from + random() % (jpeg.size() - from);
  switch (random() % 5) {
  case 0: return Packet::from(erased(jpeg, at, 1 + random() % 40));
  case 1: return Packet::from(inserted(jpeg, at, Buffer(1 + random() % 50, random())));
  case 2: jpeg[at] = random(); break;
  default: jpeg[at] ^= 1U << random() % 8;
  }
  return Packet::from(jpeg);
}

class Mutations : public RouteTest {};
INSTANTIATE_TEST_SUITE_P(Routes, Mutations, kernel_routes, route_name);

TEST_P(Mutations, GiveLibjpegsPixelsOrFailWithTheSameStatus) {
  std::mt19937 random{11};
  std::vector<Packet> packets;
  while (packets.size() < 3000) packets.push_back(mutant(random));

  for (const int scale : {1, 2, 4}) {
    const Options options{.scale = scale, .limits = {.max_width = 1000, .max_height = 1000}};
    Options on_libjpeg = options;
    on_libjpeg.route = Route::libjpeg;
    Decoder libjpeg{on_libjpeg};
    std::map<std::string_view, int> seen;
    Decoder{on_route(options)}.decode(packets, [&](const Frame& frame) {
      const Frame expected = libjpeg.decode(packets[frame.index].data);
      expect_same_verdict(frame, expected);
      if (frame.status != Status::failed) {
        const Frame reference = reference_frame(packets[frame.index], options);
        EXPECT_TRUE(same_pixels(frame, reference)) << frame.index;
        EXPECT_TRUE(same_pixels(expected, reference)) << frame.index;
      }
      ++seen[frame.route == GetParam() && frame.plane_count > 0 ? "kernels" : name(frame.status)];
    });
    for (const char* outcome : {"kernels", "damaged", "failed"}) EXPECT_GT(seen[outcome], 100);
  }
}

} // namespace
} // namespace mjpegcl::test
