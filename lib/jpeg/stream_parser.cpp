// No standard says how fields are stored in Motion JPEG, so this follows FFmpeg's rules for their
// order.
#include <mjpegcl/stream_parser.hpp>

#include "jpeg/header.hpp"
#include "jpeg/markers.hpp"

#include <utility>

namespace mjpegcl {
namespace {

using namespace jpeg;
using namespace std::string_view_literals;

/// The bound on `votes_for_fields_`. After a long run of packets with one layout (two fields, or
/// one frame), it takes this many in a row with the other to overturn it.
constexpr int most_votes = 3;

/// Avid names the television standard, in its codec data or in a comment: NTSC is 1, and PAL 2.
std::optional<FieldOrder> avid_order(std::string_view record) {
  constexpr std::size_t standard_at = 12;
  if (record.size() <= standard_at) return {};
  if (record[standard_at] == 1) return FieldOrder::bottom_first;
  if (record[standard_at] == 2) return FieldOrder::top_first;
  return {};
}

std::optional<FieldOrder> order_in_comment(const Header& header) {
  const auto segments = as_text(header.jpeg.first(header.jpeg.size() - header.scan.size()));
  const std::size_t at = segments.find("AVID");
  if (at == segments.npos || at < 4 || segments.substr(at - 4, 2) != "\xFF\xFE") return {};
  return avid_order(segments.substr(at));
}

FieldOrder order_in_track(const TrackHeader& track) {
  const auto codec_data = as_text(track.codec_data);
  if (codec_data.starts_with("\x2C\0\0\0\x18\0\0\0"sv)) {
    if (const auto order = avid_order(codec_data)) return *order;
  }
  return track.field_order.value_or(track.fourcc == "MJPG" ? FieldOrder::bottom_first
                                                           : FieldOrder::top_first);
}

/// Returns nothing if the headers are unusable. The decoder then fails the packet, and says why.
std::optional<Header> try_parse(Bytes packet, const Limits& limits) try {
  return parse_header(packet, limits);
} catch (const Error&) {
  return {};
}

bool has_second_field(const Header& first, const Limits& limits) {
  const Bytes rest = next_jpeg(first);
  const auto second = rest.empty() ? std::nullopt : try_parse(rest, limits);
  return second && second->same_shape(first);
}

/// The tables among the segments that follow an SOI.
struct Tables {
  std::vector<std::uint8_t> segments;
  bool has_quantization = false;
  bool are_alone = false; ///< True if the packet holds only tables, and then an EOI (T.81 B.5).
};

/// Returns nothing if there is junk between the segments. The junk may be what is left of a damaged
/// table. Another frame's tables would then give wrong pixels in a frame that is reported as clean.
std::optional<Tables> find_tables(Bytes packet) {
  if (!as_text(packet).starts_with("\xFF\xD8")) return {};
  Tables tables;
  for (Bytes rest = packet.subspan(2); rest.size() >= 2 && rest[0] == marker::prefix;) {
    const std::uint8_t code = rest[1];
    tables.are_alone = code == marker::eoi && rest.size() == 2;
    if (code == marker::sos || tables.are_alone) return tables;
    if (stands_alone(code) || rest.size() < 4) break;
    const std::size_t size = code == marker::prefix ? 1 : 2 + read_u16(&rest[2]);
    if (size > rest.size()) break;
    if (code == marker::dqt || code == marker::dht)
      tables.segments.insert(tables.segments.end(), rest.data(), rest.data() + size);
    tables.has_quantization |= code == marker::dqt;
    rest = rest.subspan(size);
  }
  return {};
}

} // namespace

bool lacks_quantization_tables(Bytes packet) {
  const std::optional<Tables> own = find_tables(packet);
  return own && !own->has_quantization;
}

StreamParser::StreamParser(const TrackHeader& track, std::optional<FieldOrder> field_order,
                           const Limits& limits)
    : track_height_{track.height}, is_avid_{track.fourcc == "AVRn" || track.fourcc == "AVDJ"},
      track_order_{order_in_track(track)}, forced_order_{field_order}, limits_{limits} {}

bool StreamParser::complete(Packet& packet) {
  if (!carry_tables(packet)) return false;
  if (track_height_ > 0 || forced_order_) lay_out_fields(packet);
  return true;
}

bool StreamParser::preview(Bytes packet) {
  const auto header = try_parse(packet, limits_);
  if (!header || !may_be_field(header->height)) return false;
  ++(has_second_field(*header, limits_) ? previews_of_two_ : previews_of_one_);
  // Two packets that agree decide the layout. The vote is set to its bound, so that a single odd
  // packet cannot overturn it.
  votes_for_fields_ = previews_of_two_ >= previews_of_one_ ? most_votes : -most_votes;
  return std::max(previews_of_one_, previews_of_two_) < 2;
}

bool StreamParser::carry_tables(Packet& packet) {
  std::optional<Tables> own = find_tables(packet.data);
  if (!own) return true;
  if (own->has_quantization) {
    tables_ = std::move(own->segments);
    return !own->are_alone;
  }
  if (tables_.empty()) return true;
  // The saved tables go right after the SOI, so that the frame's own Huffman tables, if it has any,
  // replace them.
  std::vector<std::uint8_t> bytes{packet.data.begin(), packet.data.end()};
  bytes.insert(bytes.begin() + 2, tables_.begin(), tables_.end());
  Packet whole = Packet::from(std::move(bytes));
  packet.data = whole.data;
  packet.owner = std::move(whole.owner);
  return true;
}

void StreamParser::lay_out_fields(Packet& packet) {
  const auto header = try_parse(packet.data, limits_);
  if (!header) return;
  int height = header->height;
  if (may_be_field(height)) {
    // The height alone does not show that this is a field: some cameras state one size in the
    // container and record another. So a packet that differs from its neighbours is treated like
    // them, and it takes two packets in a row with two JPEGs each to switch to fields.
    const bool has_two_fields = has_second_field(*header, limits_);
    const bool follows_two_fields = std::exchange(had_two_fields_, has_two_fields);
    const bool is_among_fields = votes_for_fields_ > 0;
    vote(has_two_fields);
    if (is_among_fields || (has_two_fields && (follows_two_fields || votes_for_fields_ >= 0))) {
      packet.field_order = forced_order_.value_or(order_in_comment(*header).value_or(track_order_));
      height *= 2;
    }
  }
  if (is_avid_ && track_height_ > 0) packet.hidden_rows = std::max(height - track_height_, 0);
}

bool StreamParser::may_be_field(int height) const {
  if (forced_order_) return forced_order_ != FieldOrder::progressive;
  return height < track_height_ - track_height_ / 4;
}

void StreamParser::vote(bool has_two_fields) {
  votes_for_fields_ =
      std::clamp(votes_for_fields_ + (has_two_fields ? 1 : -1), -most_votes, most_votes);
}

} // namespace mjpegcl
