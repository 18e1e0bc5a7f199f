#include <mjpegcl/splitter.hpp>

#include "input/files.hpp"

#include <algorithm>

namespace mjpegcl::test {
namespace {

using testing::ElementsAre;
using testing::StartsWith;
using Frames = std::vector<std::string>;

const std::string soi = "\xFF\xD8";
const std::string eoi = "\xFF\xD9";
const std::string boundary = "\r\n--frame\r\nContent-Type: image/jpeg\r\nContent-Length: 9\r\n\r\n";

std::vector<Packet> take(Splitter& splitter) {
  std::vector<Packet> packets;
  while (auto packet = splitter.next()) packets.push_back(std::move(*packet));
  return packets;
}

std::vector<Packet> split_in_pieces(std::string_view stream, std::size_t size,
                                    const Limits& limits) {
  Splitter splitter{limits};
  for (std::size_t at = 0; at < stream.size(); at += size) {
    const std::size_t kind = at / size % 4;
    const std::size_t overlap = kind < 2 ? 0 : std::min(at, kind * size / 2);
    const auto piece = std::make_shared<std::string>(stream.substr(at - overlap, overlap + size));
    if (kind == 0) {
      splitter.push(bytes_of(*piece));
    } else {
      Splitter::Piece searched{bytes_of(*piece).first(piece->size() / 3), piece, overlap};
      searched.grow(piece->size() - piece->size() / 3);
      splitter.push(searched);
    }
  }
  splitter.finish();
  return take(splitter);
}

/// Also checks the offsets, and that the size of the pieces does not matter.
Frames split(std::string_view stream, const Limits& limits = {}) {
  const auto packets = split_in_pieces(stream, stream.size() + 1, limits);
  for (const Packet& packet : packets)
    EXPECT_EQ(stream.substr(packet.tag, packet.data.size()), text_of(packet.data));
  for (const std::size_t size : {1 + stream.size() / 50'000, 7 + stream.size() / 5000, 1500UL})
    EXPECT_EQ(contents(split_in_pieces(stream, size, limits)), contents(packets)) << size;
  return contents(packets);
}

std::string after_soi(const std::string& frame, const std::string& extra) {
  return soi + extra + frame.substr(2);
}

std::string without_eoi(const std::string& frame) {
  return frame.substr(0, frame.size() - 2);
}

std::string with_thumbnail(const std::string& frame) {
  return after_soi(frame, segment(0xE1, "Exif\0\0"s + jpeg({.width = 8, .height = 8})));
}

std::string replaced(std::string frame, const std::string& from, const std::string& to) {
  return frame.replace(frame.find(from), from.size(), to);
}

TEST(Splitter, KeepsFramesWithHarmlessHabitsWhole) {
  const std::string frame = jpeg({.restart_interval = 2});
  const std::string preview = jpeg();
  const std::string marker_like = soi + eoi + "\xFF\xDA" + soi + "\xFF\xDA" + soi;
  const std::pair<const char*, std::string> habits[] = {
      {"no DHT", jpeg({.tables = Tables::omitted})},
      {"no APPn", soi + frame.substr(frame.find("\xFF\xDB"))},
      {"several scans", jpeg({.progressive = true})},
      {"an EOI in a comment between scans",
       without_eoi(jpeg({.progressive = true})) + segment(0xFE, eoi) + eoi},
      {"arithmetic coding", jpeg({.arithmetic = true})},
      {"16-bit tables", jpeg({.quality = 5})},
      {"a thumbnail", with_thumbnail(frame)},
      {"junk after a thumbnail", after_soi(frame, segment(0xE1, preview) + "\0\0\0"s)},
      {"a preview in two segments", after_soi(frame, segment(0xE2, preview.substr(0, 900)) +
                                                         segment(0xE2, preview.substr(900)))},
      {"markers in APPn", after_soi(frame, segment(0xE0, "") + segment(0xE4, marker_like))},
      {"markers in a table",
       after_soi(frame, segment(0xDB, "\3"s + std::string(57, 'a') + eoi + soi + "\xFF\xFF\xFF"))},
      {"a comment longer than it says",
       after_soi(frame, segment(0xFE, "a") + std::string(600, 'b'))},
      {"junk after SOI", after_soi(frame, "\0\0junk"s)},
      {"fill", after_soi(replaced(frame, "\xFF\xDA", "\xFF\xFF\xFF\xDA"), "\xFF\xFF\xFF")},
      {"a segment that libjpeg-turbo skips", after_soi(frame, segment(0xDC, std::string(14, 0)))},
      {"markers with no segment", after_soi(frame, "\xFF\x01\xFF\xD0")},
      {"two DRI", after_soi(frame, segment(0xDD, "\xFF\xD9"))},
      {"spare bytes", replaced(frame, "\xFF\xD1", "\1\2\3\xFF\xFF\xD1")},
      {"zeroed SOS fields", replaced(frame, "\x11\0\x3F\0"s, "\x11\0\0\0"s)},
      {"no EOI", without_eoi(frame)},
  };
  for (const auto& [what, odd] : habits)
    EXPECT_TRUE(split(join(Frames(3, odd))) == Frames(3, odd)) << what;
}

TEST(Splitter, DropsWhatLiesBetweenFrames) {
  const Frames frames = clip(2, {.restart_interval = 1});
  const std::pair<const char*, std::string> junk[] = {
      {"a stray byte", "\xFF"},
      {"a doubled SOI", soi},
      {"a second EOI", eoi},
      {"zeros", std::string(5000, '\0')},
      {"the tail of an older frame", frames[1].substr(frames[1].size() - 300)},
      {"a buffer's padding and an EOI", std::string(5000, '\0') + eoi},
      {"the tail of a far larger frame", "\1\2" + eoi + std::string(20'000, '\1') + eoi},
      {"a boundary", boundary},
      {"a video after a photo", random_bytes(1 << 20, 1) + soi + "\xFF\xE5" + random_bytes(99, 2)},
  };
  for (const auto& [what, bytes] : junk)
    EXPECT_TRUE(split(join({{bytes, frames[0], bytes, frames[1], bytes}})) == frames) << what;
}

TEST(Splitter, LeavesTheBoundaryOutOfAFrameWithNoEoi) {
  const std::string frame = without_eoi(jpeg());
  for (const auto& text :
       {boundary, boundary.substr(2), "\n--frame\nContent-Type: image/jpeg\n\n"s})
    EXPECT_EQ(split(join({{text, frame, text, frame, text}})), Frames(2, frame));
}

TEST(Splitter, GivesAFrameAsSoonAsItsEoiIsIn) {
  Splitter splitter;
  for (const std::string& frame : {jpeg(), with_thumbnail(jpeg()), jpeg({.progressive = true})}) {
    splitter.push(bytes_of(frame).first(frame.size() - 1));
    EXPECT_FALSE(splitter.next());
    splitter.push(bytes_of(frame).last(1));
    EXPECT_THAT(contents(take(splitter)), ElementsAre(frame));
  }
}

TEST(Splitter, SparesTheNeighboursOfAFrameThatIsCutAnywhere) {
  for (const bool has_thumbnail : {false, true}) {
    Frames frames = clip(4, {.width = 16, .height = 8, .restart_interval = 1});
    if (has_thumbnail) std::ranges::transform(frames, frames.begin(), with_thumbnail);
    for (std::size_t size = 12; size < frames[1].size(); ++size) {
      const std::string cut = frames[1].substr(0, size);
      const std::string stream = frames[0] + cut + frames[2] + frames[3];
      const Frames found = contents(split_in_pieces(stream, 300, {}));
      ASSERT_GE(found.size(), 3) << size;
      // In place of a table's last two bytes, an SOI is as good as they were.
      const bool is_merged = found.size() == 3 && found[1] == cut + frames[2];
      if (is_merged && frames[1][size + 2] == '\xFF') continue;
      EXPECT_TRUE(found == (Frames{frames[0], cut, frames[2], frames[3]})) << size;
    }
  }
}

TEST(Splitter, DoesNotTrustALengthInADamagedScan) {
  Frames frames = clip(4);
  frames[0].replace(frames[0].size() - 100, 4, "\xFF\xE1\x7F\x7F");
  EXPECT_EQ(split(join(frames)), frames);
}

TEST(Splitter, GivesOnePacketForEachFrameThatLostItsStart) {
  const std::string frame = jpeg();
  for (const std::string& lost :
       {frame.substr(2), with_thumbnail(frame).substr(2), jpeg({.progressive = true}).substr(2)}) {
    const auto headless = testing::Not(StartsWith(soi));
    EXPECT_THAT(split(join({{frame, lost, lost, frame}})),
                ElementsAre(frame, headless, headless, frame));
    EXPECT_THAT(split(without_eoi(frame) + lost), ElementsAre(without_eoi(frame), headless));
  }
}

TEST(Splitter, TellsOfAScanThatHasLostAllOfItsHeaders) {
  const Frames frames = clip(4, {.restart_interval = 2});
  const std::string scan = frames[1].substr(frames[1].find("\xFF\xDA") + 50);
  const std::string stream = frames[0] + scan + scan + frames[3] + scan;
  EXPECT_THAT(split(stream), ElementsAre(frames[0], "", "", frames[3], ""));
  const Packet lost = split_in_pieces(stream, 100, {}).at(2);
  EXPECT_EQ(lost.tag, frames[0].size() + scan.size());
  EXPECT_EQ(lost.timestamp, 2);
  EXPECT_THAT(lost.loss.value().cause, testing::HasSubstr("headers"));
}

TEST(Splitter, CountsTheFramesUnderAStretchOfGarbage) {
  const Frames frames = clip(6);
  std::string stream = join(frames);
  const std::size_t size = frames[2].size() + frames[3].size() + frames[4].size() - 100;
  stream.replace(frames[0].size() + frames[1].size(), size, random_bytes(size, 1));
  EXPECT_THAT(split(stream), ElementsAre(frames[0], frames[1], "", frames[5]));
  const auto packets = split_in_pieces(stream, 100, {});
  EXPECT_EQ(packets.at(2).loss.value().frames, 3);
  EXPECT_EQ(packets.at(3).timestamp, 5);
}

TEST(Splitter, TellsOfAHoleThatJoinsTheHeadersOfTwoFrames) {
  const Frames frames = clip(4);
  const std::string joined = frames[1].substr(0, 20) +
                             std::string(frames[1].size() + frames[2].size(), '\0') +
                             frames[3].substr(20);
  EXPECT_THAT(split(frames[0] + joined), ElementsAre(frames[0], "", joined));
  EXPECT_EQ(split_in_pieces(frames[0] + joined, 100, {}).at(1).loss.value().frames, 2);
}

TEST(Splitter, KnowsTheLongTailOfAnEarlierFrameByWhereItEnds) {
  Frames frames = clip(5, {.quality = 30});
  frames[0] = jpeg({.quality = 95});
  std::string buffer = frames[0];
  std::string stream;
  for (const std::string& frame : frames) stream += buffer.replace(0, frame.size(), frame);
  EXPECT_EQ(split(stream), frames);
}

TEST(Splitter, TakesTheRestOfAScanAfterAFalseEoiForNoFrame) {
  Frames frames = clip(3);
  const std::size_t cut = frames[1].find("\xFF\xDA") + 100;
  frames[1].replace(cut, 2, eoi);
  EXPECT_THAT(split(join(frames)), ElementsAre(frames[0], frames[1].substr(0, cut + 2), frames[2]));
}

TEST(Splitter, GivesTheFirstFewBytesOfAFrameThatEndsThere) {
  const std::string frame = jpeg();
  for (std::size_t size = 3; size < 12; ++size)
    EXPECT_THAT(split(frame + frame.substr(0, size)), ElementsAre(frame, frame.substr(0, size)));
}

TEST(Splitter, JoinsAStreamInMidFrame) {
  const std::string frame = jpeg();
  const std::size_t scan = frame.find("\xFF\xDA");
  EXPECT_THAT(split(frame.substr(scan + 20) + frame), ElementsAre(frame));
  EXPECT_THAT(split(frame.substr(scan - 20) + frame), ElementsAre(frame.substr(scan), frame));
}

TEST(Splitter, DropsOnlyThePicturesThatAPhotoListsAsItsOwn) {
  const std::string preview = jpeg({.width = 8, .height = 8});
  const auto photo = [&](std::size_t offset) {
    std::string index = "MPF\0MM\0*"s;
    for (const std::size_t number : {preview.size(), offset})
      index += "\0\0"s + static_cast<char>(number >> 8U) + static_cast<char>(number);
    return after_soi(jpeg(), segment(0xE2, index));
  };
  const std::string listing = photo(photo(0).size() - 10);
  EXPECT_THAT(split(listing + preview + listing + jpeg()), ElementsAre(listing, listing, jpeg()));
}

TEST(Splitter, KeepsOneByteMoreThanTheLimit) {
  const std::string frame = jpeg();
  const Limits limits{.max_packet_bytes = frame.size()};
  const std::string large = jpeg({.width = 256, .height = 256, .progressive = true});
  EXPECT_THAT(split(frame + large + frame, limits),
              ElementsAre(frame, large.substr(0, frame.size() + 1), frame));

  Splitter endless{limits};
  endless.push(bytes_of(without_eoi(frame) + std::string(4096, '\1')));
  EXPECT_EQ(take(endless).size(), 1);
}

TEST(Splitter, SharesAFrameThatBeginsInTheOverlapOfAPiece) {
  const auto stream = std::make_shared<std::string>(join(clip(2)));
  const Bytes bytes = bytes_of(*stream);
  const std::size_t second = clip(2)[0].size();
  Splitter splitter;
  EXPECT_THROW(splitter.push({bytes, stream, 1}), Error);
  splitter.push({bytes.first(second + 300), stream});
  splitter.push({bytes.subspan(second - 10), stream, 310});
  const std::vector<Packet> packets = take(splitter);
  ASSERT_EQ(contents(packets), clip(2));
  EXPECT_EQ(packets[1].data.data(), &bytes[second]);
}

TEST(Splitter, SharesAPieceWithTheFramesInIt) {
  const auto stream = std::make_shared<std::string>(join(clip(3)));
  const Bytes bytes = bytes_of(*stream);
  Splitter splitter;
  splitter.push(bytes.first(100));
  splitter.push({bytes.subspan(100), stream});
  const auto packets = take(splitter);
  ASSERT_EQ(packets.size(), 3);
  EXPECT_NE(packets[0].owner, stream);
  EXPECT_EQ(packets[2].owner, stream);
  EXPECT_EQ(packets[2].data.data(), &bytes[packets[2].tag]);
  EXPECT_EQ(packets[2].timestamp, 2);
}

} // namespace
} // namespace mjpegcl::test
