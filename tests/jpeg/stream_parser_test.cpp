#include <mjpegcl/stream_parser.hpp>

#include "input/files.hpp"

namespace mjpegcl::test {
namespace {

Packet completed(StreamParser& parser, const std::string& bytes) {
  Packet packet = Packet::from({bytes.begin(), bytes.end()});
  EXPECT_TRUE(parser.complete(packet));
  return packet;
}

/// A letter for each packet: 'f' if it is taken for fields, and else 'p'.
std::string layouts(StreamParser parser, std::string_view jpegs_in_each) {
  const std::string field = jpeg({.height = 24});
  std::string letters;
  for (const char count : jpegs_in_each) {
    const Packet packet = completed(parser, count == '2' ? field + field : field);
    letters += packet.field_order == FieldOrder::progressive ? 'p' : 'f';
  }
  return letters;
}

TEST(StreamParser, LetsNoOddPacketDecideTheFieldLayout) {
  const StreamParser tall{{.height = 48}};
  EXPECT_EQ(layouts(tall, "22122"), "fffff");
  EXPECT_EQ(layouts(tall, "11211"), "ppppp");
  EXPECT_EQ(layouts(tall, "1112222"), "ppppfff");
  EXPECT_EQ(layouts(tall, "12222"), "pffff");
  EXPECT_EQ(layouts(tall, "222211111"), "fffffffpp");
  EXPECT_EQ(layouts(StreamParser{{.height = 24}}, "22"), "pp");
  EXPECT_EQ(layouts(StreamParser{{.height = 24}, FieldOrder::top_first}, "22"), "ff");
  EXPECT_EQ(layouts(StreamParser{{.height = 48}, FieldOrder::progressive}, "22"), "pp");
}

TEST(StreamParser, LearnsFromAPreviewThatTheFirstPacketLacksAField) {
  const std::string field = jpeg({.height = 24});
  StreamParser parser{{.height = 48}};
  EXPECT_TRUE(parser.preview(bytes_of(field)));
  EXPECT_TRUE(parser.preview(bytes_of(field + field)));
  EXPECT_FALSE(parser.preview(bytes_of(field + field)));
  EXPECT_EQ(layouts(parser, "12"), "ff");
}

class CarriedTables : public testing::Test {
protected:
  /// Leaves out the segments with these codes.
  static std::string without(std::string frame, std::string_view codes) {
    for (const char code : codes) {
      for (std::size_t at = 0; (at = frame.find("\xFF"s + code)) < frame.find("\xFF\xDA");)
        frame.erase(at, 2 + (frame[at + 2] & 0xFF) * 256 + (frame[at + 3] & 0xFF));
    }
    return frame;
  }

  std::string pixels_of(const Packet& packet) {
    const Frame frame = decoder.decode(packet.data);
    return frame.status == Status::clean ? text_of(frame.planes[0].row(9)) : frame.reason;
  }

  Decoder decoder{{.route = Route::libjpeg}};
  StreamParser parser;
  const std::string whole = jpeg({.quality = 40, .tables = Tables::long_codes});
};

TEST_F(CarriedTables, ServeLaterFramesThatHaveNone) {
  const std::string expected = pixels_of(completed(parser, whole));
  EXPECT_EQ(pixels_of(completed(parser, without(whole, "\xDB"))), expected);
  EXPECT_EQ(pixels_of(completed(parser, without(whole, "\xDB\xC4"))), expected);
  // A frame with tables of its own and no DHT means the standard codes, not the last frame's.
  const std::string standard = jpeg({.tables = Tables::omitted});
  EXPECT_EQ(text_of(completed(parser, standard).data), standard);
}

TEST_F(CarriedTables, MayComeInAPacketOfTheirOwn) {
  const std::string tables = without(whole.substr(0, whole.find("\xFF\xDA")), "\xC0") + "\xFF\xD9";
  Packet alone{.data = bytes_of(tables)};
  EXPECT_FALSE(parser.complete(alone));
  EXPECT_EQ(pixels_of(completed(parser, without(whole, "\xDB\xC4"))),
            pixels_of({.data = bytes_of(whole)}));
}

TEST_F(CarriedTables, DoNotStandInForDamagedOnes) {
  completed(parser, whole);
  std::string damaged = jpeg({.color_space = ColorSpace::gray});
  damaged[damaged.find("\xFF\xDB")] = '\x7F';
  EXPECT_THAT(pixels_of(completed(parser, damaged)), testing::HasSubstr("quantisation table"));
}

} // namespace
} // namespace mjpegcl::test
