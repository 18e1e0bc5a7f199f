// RTP/JPEG: the pictures, their times, and what becomes of lost packets.
#include "input/cameras.hpp"

#include <mjpegcl/reference.hpp>

#include <random>

namespace mjpegcl::test {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;

constexpr int sof0 = 0xC0;
constexpr int dht = 0xC4;
constexpr int sos = 0xDA;
constexpr int dqt = 0xDB;
constexpr std::int64_t interval = RtpSender{}.frame_interval;
const std::string jpeg_sdp = RtspCamera{}.sdp;

/// A short text that differs for any two pictures, and that tells of damage or loss.
std::string picture(const Packet& packet) {
  if (packet.loss) return std::to_string(packet.loss->frames) + " lost: " + packet.loss->cause;
  const Frame frame = ReferenceDecoder{}.decode(packet);
  if (frame.status != Status::clean) return "not clean";
  std::string pixels;
  for (int y = 0; y < frame.height; ++y) pixels += text_of(frame.planes[0].row(y));
  return std::to_string(frame.width) + "x" + std::to_string(frame.height) + " #" +
         std::to_string(std::hash<std::string>{}(pixels));
}

std::string picture(const std::string& jpeg, FieldOrder order = FieldOrder::progressive) {
  std::string text = picture(Packet{.data = bytes_of(jpeg), .field_order = order});
  EXPECT_NE(text, "not clean");
  return text;
}

template <typename Frames>
std::vector<std::string> pictures(const Frames& frames) {
  std::vector<std::string> texts;
  texts.reserve(frames.size());
  for (const auto& frame : frames) texts.push_back(picture(frame));
  return texts;
}

std::vector<std::int64_t> times(const std::vector<Packet>& packets) {
  std::vector<std::int64_t> values;
  values.reserve(packets.size());
  for (const Packet& packet : packets) values.push_back(packet.timestamp);
  return values;
}

std::string lost(int frames) {
  return std::to_string(frames) + " lost: RTP packets were lost";
}

/// Gives Cr a quantisation table of its own, or with `count` 1 gives all components the first.
std::string with_tables(std::string jpeg, int count) {
  const std::size_t cr_table = jpeg.find(segments_of(jpeg, sof0).at(0)) + 18;
  const std::string chroma = segments_of(jpeg, dqt).at(1);
  jpeg[cr_table] = static_cast<char>(count - 1);
  if (count == 1) jpeg[cr_table - 3] = 0;
  const std::string tables = count == 1 ? "" : chroma + segment(dqt, "\2" + std::string(64, 3));
  return jpeg.replace(jpeg.find(chroma), chroma.size(), tables);
}

TEST(Rtp, EveryWayOfPackingGivesThePictureThatWasSent) {
  struct Case {
    const char* name;
    std::string jpeg;
    Packing packing{};
    std::string attributes{};
  };
  const Recipe type_1{.sampling = {{{2, 2}, {1, 1}, {1, 1}}}};
  Recipe type_65 = type_1;
  type_65.restart_interval = 2;
  const std::string wide = jpeg({.width = 2560, .height = 16});
  const std::string huge = jpeg({.width = 2056, .height = 2048, .content = Content::flat});
  const std::string wide_onvif = header_extension(0xFFD8, segments_of(wide, sof0).at(0));
  const std::string exotic =
      jpeg({.sampling = {{{1, 1}, {1, 1}, {1, 1}}}, .tables = Tables::optimized});
  const std::vector<std::string> exotic_onvif{
      header_extension(0xFFD8, join(segments_of(exotic, dqt)) + join(segments_of(exotic, sof0))),
      header_extension(0xFFFF, join(segments_of(exotic, dht)) + join(segments_of(exotic, sos)))};

  const std::vector<Case> cases{
      {"type 0", jpeg()},
      {"type 1", jpeg(type_1)},
      {"type 64", jpeg({.restart_interval = 3})},
      {"type 65", jpeg(type_65)},
      {"a high Q", jpeg({.quality = 85}), {.q = 85}},
      {"Q 50, which leaves the tables unscaled",
       jpeg({.quality = 50, .content = Content::noise}),
       {.q = 50}},
      {"a low Q", jpeg({.quality = 30}), {.q = 30}},
      {"tables of 16 bits", jpeg({.quality = 5})},
      {"one table of 16 bits and one of 8", jpeg({.quality = 21})},
      {"one table", with_tables(jpeg(), 1)},
      {"three tables", with_tables(jpeg(), 3)},
      {"one packet, with the EOI", jpeg(), {.fragment_bytes = 60'000, .sends_eoi = true}},
      {"padding, CSRCs and a foreign extension",
       jpeg(),
       {.csrcs = 2, .padding = 5, .extensions = {header_extension(0xBEDE, "data")}}},
      {"x-dimensions", wide, {.size_in_blocks = 0}, "a=x-dimensions:2560,16\r\n"},
      {"framesize, and a width that wraps", wide, {}, "a=framesize:26 2560-16\r\n"},
      {"a size that is capped",
       huge,
       {.size_in_blocks = 255, .fragment_bytes = 9000},
       "a=x-dimensions:2056,2048\r\n"},
      {"an odd size", jpeg({.width = 61, .height = 43}), {}, "a=x-dimensions:61,43\r\n"},
      {"a wrong size in the SDP", jpeg(), {}, "a=x-dimensions:640,480\r\n"},
      {"ONVIF's frame header", wide, {.size_in_blocks = 0, .extensions = {wide_onvif}}},
      {"the same in a replay",
       wide,
       {.size_in_blocks = 0,
        .extensions = {header_extension(0xABAC, std::string(12, 0) + wide_onvif)}}},
      {"all headers, in two extensions",
       exotic,
       {.sends_tables = false, .extensions = exotic_onvif}},
  };
  for (const Case& test : cases) {
    const std::vector frames{test.jpeg, test.jpeg};
    const auto packets = play(
        {.stream = RtpSender{}.stream(frames, test.packing), .sdp = jpeg_sdp + test.attributes});
    EXPECT_EQ(pictures(packets), pictures(frames)) << test.name;
  }
}

TEST(Rtp, TablesAreKeptForEachQ) {
  const std::string fine = jpeg({.quality = 90});
  const std::string coarse = jpeg({.quality = 40});
  RtpSender sender;
  const std::string stream = join({{
      sender.stream({{fine}}, {.q = 128}),
      sender.stream({{coarse}}, {.q = 254}),
      sender.stream({{fine}}, {.q = 128, .sends_tables = false}),
      sender.stream({{fine}}, {.q = 129, .sends_tables = false}),
  }});
  EXPECT_THAT(pictures(play({.stream = stream})),
              ElementsAre(picture(fine), picture(coarse), picture(fine),
                          "1 lost: the camera has not sent its quantisation tables"));
}

TEST(Rtp, AFrameThatCannotBeRebuiltOrKeptIsALoss) {
  const std::string large = jpeg({.width = 160, .height = 120, .content = Content::noise});
  RtpSender sender;
  const std::string stream = join({{
      sender.stream({{jpeg(), large}}),
      sender.stream({{jpeg()}}, {.size_in_blocks = 0}),
      sender.stream({{jpeg()}}, {.extensions = {header_extension(0xFFD8, "\xFF\xC0\1\1")}}),
      sender.stream({{jpeg()}}),
  }});
  EXPECT_THAT(pictures(play({.stream = stream}, {.limits = {.max_packet_bytes = 5000}})),
              ElementsAre(picture(jpeg()), "1 lost: it is past the packet limit of 5000 bytes",
                          "1 lost: the camera states no size for it",
                          "1 lost: the JPEG headers in its RTP extension are cut short",
                          picture(jpeg())));
}

TEST(Rtp, TimesAndOffsetsAreThoseOfTheStream) {
  RtpSender sender;
  std::string stream = sender.stream({{jpeg()}});
  const std::size_t second_offset = stream.size();
  stream += sender.stream(clip(2));
  sender.timestamp += 100 * interval; // A stall is no loss.
  stream += sender.stream({{jpeg()}});
  // A sender that starts anew goes on from the time that was reached.
  stream += RtpSender{.sequence_number = 5000, .timestamp = 1 << 30, .ssrc = 8}.stream(clip(2));

  const auto packets = play({.stream = stream});
  EXPECT_THAT(times(packets), ElementsAre(0, interval, 2 * interval, 103 * interval, 104 * interval,
                                          105 * interval));
  EXPECT_EQ(packets.at(1).tag, second_offset);
  for (const Packet& packet : packets) EXPECT_FALSE(packet.loss);
}

TEST(Rtp, JoiningMidwayAndPacketsThatComeTwiceAreNoLoss) {
  const auto frames = clip(3);
  RtpSender sender;
  std::string stream = sender.pack(jpeg()).back();
  for (const std::string& frame : frames) {
    for (const std::string& packet : sender.pack(frame)) stream += packet + packet;
  }
  const auto packets = play({.stream = stream});
  EXPECT_EQ(pictures(packets), pictures(frames));
  EXPECT_THAT(times(packets), ElementsAre(0, interval, 2 * interval));
}

TEST(Rtp, OtherDataThatIsNumberedWithTheVideoIsNoLoss) {
  const auto frames = clip(2);
  RtpSender sender;
  std::string stream = sender.stream({{frames[0]}});
  stream += sender.stream({{jpeg()}}, {.payload_type = 107});
  stream += sender.stream({{frames[1]}});
  EXPECT_EQ(pictures(play({.stream = stream})), pictures(frames));
}

TEST(Rtp, AFrameWithNoMarkerBitEndsAtTheNext) {
  const auto frames = clip(2);
  RtpSender sender;
  std::string stream = sender.stream({{frames[0]}}, {.sets_marker = false});
  stream += sender.stream({{frames[1]}});
  EXPECT_EQ(pictures(play({.stream = stream})), pictures(frames));
}

TEST(Rtp, LossesAreToldInTheirPlace) {
  const auto frames = clip(11);
  RtpSender sender;
  std::vector<RtpPackets> sent;
  sent.reserve(frames.size());
  for (const std::string& frame : frames) sent.push_back(sender.pack(frame));
  sent[2].erase(sent[2].begin() + 1);
  sent[4] = sent[5] = {};
  sent[7].pop_back();
  sent[8] = {};
  sent[9].erase(sent[9].begin());
  std::string stream;
  std::vector<std::uint64_t> offsets;
  for (const RtpPackets& frame : sent) {
    offsets.push_back(stream.size());
    stream += join(frame);
  }

  const auto packets = play({.stream = stream});
  const auto whole = pictures(frames);
  ASSERT_THAT(pictures(packets),
              ElementsAreArray({whole[0], whole[1], lost(1), whole[3], lost(2), whole[6], lost(1),
                                lost(1), lost(1), whole[10]}));
  for (std::size_t index = 0; const Packet& packet : packets) {
    EXPECT_EQ(packet.timestamp, index * interval);
    EXPECT_EQ(packet.tag, offsets[index]);
    index += packet.loss ? packet.loss->frames : 1;
  }
}

TEST(Rtp, AHangUpInsideAFrameIsALoss) {
  RtpSender sender;
  const std::string start = sender.stream({{jpeg(), jpeg()}});
  const RtpPackets last = sender.pack(jpeg());
  for (const std::size_t kept : {last[0].size() / 2, last[0].size(), join(last).size() - 1}) {
    const auto packets = play({.stream = start + join(last).substr(0, kept)});
    ASSERT_THAT(pictures(packets), ElementsAre(picture(jpeg()), picture(jpeg()),
                                               "1 lost: the stream ends inside the frame"));
    EXPECT_EQ(packets[2].timestamp, 2 * interval);
    EXPECT_EQ(packets[2].tag, start.size());
  }
}

TEST(Rtp, TwoFieldsMakeOneFrame) {
  const auto fields = clip(11, {.height = 24});
  RtpSender sender{.frame_interval = interval / 2};
  std::string stream;
  // The stream begins with an even field. It loses an odd one, and later an even one.
  for (int index = 0; index < std::ssize(fields); ++index) {
    const RtpPackets packets = sender.pack(fields[index], {.type_specific = 2 - index % 2});
    if (index != 5 && index != 8) stream += join(packets);
  }
  const auto woven = [&](int odd) {
    return picture(fields[odd] + fields[odd + 1], FieldOrder::bottom_first);
  };
  EXPECT_THAT(pictures(play({.stream = stream})),
              ElementsAre(woven(1), woven(3), lost(1), lost(1), woven(9)));
}

TEST(Rtp, EveryFrameThatLosesPacketsAtRandomIsReported) {
  const auto frames = clip(30);
  const auto whole = pictures(frames);
  for (unsigned seed = 1; seed <= 60; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::minstd_rand random{seed};
    const Packing packing{.fragment_bytes = 100U << seed % 6};
    const unsigned longest_burst = 1U << seed % 5;
    RtpSender sender;
    std::string stream;
    std::vector<std::string> expected = whole;
    unsigned burst = 0;
    for (std::size_t index = 0; index < frames.size(); ++index) {
      // Two whole frames show the interval, and the last one shows any gap ahead of it.
      const bool is_spared = index < 2 || index + 1 == frames.size();
      for (const std::string& packet : sender.pack(frames[index], packing)) {
        if (burst == 0 && random() % 10 == 0) burst = 1 + random() % longest_burst;
        if (burst == 0 || is_spared) {
          stream += packet;
        } else {
          expected[index] = "lost";
          --burst;
        }
      }
    }

    std::vector<std::string> told;
    for (const Packet& packet : play({.stream = stream})) {
      EXPECT_EQ(packet.timestamp, told.size() * interval);
      told.insert(told.end(), packet.loss ? packet.loss->frames : 1,
                  packet.loss ? "lost" : picture(packet));
    }
    ASSERT_EQ(told, expected);
  }
}

} // namespace
} // namespace mjpegcl::test
