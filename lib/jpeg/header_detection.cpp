#include "jpeg/header_detection.hpp"

#include "jpeg/markers.hpp"

#include <algorithm>

namespace mjpegcl::jpeg {
namespace {

using namespace std::string_view_literals;

// These bound the work that one marker can cause, whatever the bytes are.
constexpr std::size_t longest_gap = 1024;
constexpr int most_embedded_jpegs = 16;
constexpr int most_embedded_segments = 32;

constexpr std::size_t payload_offset = 4;

bool is_app_or_comment(std::uint8_t code) {
  return (code >= marker::app0 && code <= marker::app15) || code == marker::com;
}

/// Returns the position of the header segment at `at`. Like libjpeg-turbo, it first skips FF fill
/// bytes and the markers that have no segment (TEM and RSTn).
std::optional<std::size_t> header_at(Lookahead& ahead, std::size_t at) {
  for (const auto limit = at + longest_gap; at < limit && ahead.has(at + 2); ++at) {
    if (ahead[at] != marker::prefix) break;
    if (is_header_marker(ahead[at + 1])) return at;
    if (ahead[at + 1] == marker::tem || is_restart(ahead[at + 1])) ++at;
  }
  return {};
}

/// True for an APPn segment that begins with a name, such as Exif, and so may hold a JPEG
/// thumbnail. A JFIF segment never holds one.
bool is_named_for_thumbnails(Lookahead& ahead, std::size_t at = 0) {
  constexpr std::size_t letters = 4;
  if (!is_app_or_comment(ahead[at + 1]) || !ahead.has(at + payload_offset + letters)) return false;
  const auto name = as_text(ahead.bytes()).substr(at + payload_offset, letters);
  return name != "JFIF" && std::ranges::all_of(name, [](char c) { return c >= 'A' && c <= 'z'; });
}

/// How a JPEG that starts inside a segment relates to the end that the segment claims.
enum class EmbeddedJpeg {
  ends_inside,       ///< The JPEG is complete, or breaks off, before that end.
  crosses_end,       ///< That end falls inside one of the JPEG's segments, or inside its scan.
  owns_next_segment, ///< The bytes after that end can only belong to the JPEG.
};

EmbeddedJpeg trace_embedded_jpeg(Lookahead& ahead, std::size_t start, std::size_t end) {
  // A quantisation table or a comment may well end in the bytes of an SOI.
  const bool may_end_in_soi = ahead[1] == marker::dqt || is_app_or_comment(ahead[1]);
  std::size_t at = start + 2;
  for (int count = 0; at <= end && count < most_embedded_segments; ++count) {
    const auto segment = header_at(ahead, at);
    if (!segment) return EmbeddedJpeg::ends_inside;
    if (*segment >= end)
      return count == 0 && may_end_in_soi ? EmbeddedJpeg::crosses_end
                                          : EmbeddedJpeg::owns_next_segment;
    // A segment cannot contain another with the same marker and length, so this one is the next
    // frame's.
    if (ahead.holds(*segment, as_text(ahead.bytes().first(payload_offset))))
      return EmbeddedJpeg::owns_next_segment;
    at = ahead.segment_end(*segment);
    if (at > end && recognize_segment(ahead, *segment) == SegmentKind::identifier &&
        !is_named_for_thumbnails(ahead)) {
      return EmbeddedJpeg::owns_next_segment;
    }
    const auto rest = as_text(ahead.bytes()).substr(*segment, end + 1 - *segment);
    if (ahead[*segment + 1] == marker::sos) {
      const bool ends = rest.find("\xFF\xD9") != rest.npos || rest.find("\xFF\xD8") != rest.npos;
      return ends ? EmbeddedJpeg::ends_inside : EmbeddedJpeg::crosses_end;
    }
    // An SOI inside this segment means that the embedded JPEG is truncated here, so the headers
    // that follow are not its own.
    if (at <= end && rest.substr(0, at - *segment).find("\xFF\xD8") != rest.npos &&
        !is_named_for_thumbnails(ahead, *segment)) {
      return EmbeddedJpeg::ends_inside;
    }
  }
  return EmbeddedJpeg::crosses_end;
}

/// True if the first marker after `at` is within `longest_gap`, and begins a recognised segment.
bool header_follows_junk(Lookahead& ahead, std::size_t at) {
  const Bytes near = ahead.bytes().first(std::min(ahead.bytes().size(), at + longest_gap));
  const std::size_t next = find_marker(near, at);
  if (next < near.size()) return recognize_segment(ahead, next) != SegmentKind::none;
  ahead.has(at + longest_gap);
  return false;
}

} // namespace

bool Lookahead::holds(std::size_t at, std::string_view text) {
  return has(at + text.size()) && as_text(bytes_).substr(at).starts_with(text);
}

std::size_t Lookahead::segment_end(std::size_t at) {
  if (!has(at + payload_offset)) return bytes_.size();
  return at + 2 + static_cast<std::size_t>(std::max(read_u16(&bytes_[at + 2]), 2));
}

bool is_header_marker(std::uint8_t code) {
  return is_frame_header(code) || is_app_or_comment(code) || code == marker::dht ||
         code == marker::dac || code == marker::sos || code == marker::dqt || code == marker::dri ||
         code == marker::dnl || code == marker::sof55;
}

SegmentKind recognize_segment(Lookahead& ahead, std::size_t at) {
  const std::uint8_t code = ahead[at + 1];
  const std::size_t payload = at + payload_offset;
  // The length of a frame or scan header follows from its number of components (T.81 B.2.2, B.2.3).
  const auto lists_components = [&](std::size_t count_at, std::size_t fixed, std::size_t each) {
    if (!ahead.has(payload + count_at + 1)) return false;
    const std::size_t count = ahead[payload + count_at];
    return count >= 1 && count <= 4 && ahead.segment_end(at) == payload + fixed + count * each;
  };
  if (is_frame_header(code) || code == marker::sof55)
    return lists_components(5, 6, 3) ? SegmentKind::frame_header : SegmentKind::none;
  if (code == marker::sos)
    return lists_components(0, 4, 2) ? SegmentKind::scan_header : SegmentKind::none;
  if (code == marker::dqt && ahead.has(payload + 1)) {
    // An 8-bit table has one byte of precision and number, and then 64 values (T.81 B.2.4.1).
    constexpr std::size_t table_bytes = 65;
    const std::size_t size = ahead.segment_end(at) - payload;
    const bool fits = size != 0 && size % table_bytes == 0 && size <= 4 * table_bytes;
    return fits && ahead[payload] < 4 ? SegmentKind::quantization : SegmentKind::none;
  }
  if (code == marker::app0 || code == marker::app0 + 1) {
    for (const auto identifier : {"JFIF"sv, "AVI1"sv, "Exif"sv}) {
      if (ahead.holds(payload, identifier)) return SegmentKind::identifier;
    }
  }
  return SegmentKind::none;
}

bool starts_frame(Lookahead& ahead, std::size_t at) {
  if (ahead[at + 1] != marker::soi) return false;
  if (header_at(ahead, at + 2) || ahead.holds(at + 2, "\xFF\xD8")) return true;
  // Random bytes, such as a binary trailer, hold an SOI about every 64 kB. So an SOI that is
  // followed by junk counts only if a recognised segment comes next.
  return header_follows_junk(ahead, at + 2);
}

bool opens_headers(Lookahead& ahead) {
  if (!ahead.holds(0, "\xFF\xD8\xFF")) return false;
  return !ahead.has(4) || is_header_marker(ahead[3]);
}

std::optional<std::size_t> find_truncation(Lookahead& ahead) {
  // The next frame's SOI may stand where the length should be. Read as a length, FF D8 claims
  // 65,496 bytes, which are not worth waiting for.
  if (ahead.holds(2, "\xFF\xD8\xFF") && starts_frame(ahead, 2)) return 2;

  const std::size_t claimed_end = ahead.segment_end(0);
  const bool whole = ahead.has(claimed_end + 1);
  const std::size_t end = std::min(claimed_end, ahead.bytes().size());
  if (ahead.needs_more_data()) return {};
  const Bytes segment = ahead.bytes().first(whole ? end + 1 : end);

  std::optional<std::size_t> likely;
  int tried = 0;
  for (std::size_t at = find_marker(segment, 2); at < end && tried < most_embedded_jpegs;
       at = find_marker(segment, at + 1)) {
    if (!starts_frame(ahead, at)) continue;
    ++tried;
    const EmbeddedJpeg embedded = trace_embedded_jpeg(ahead, at, end);
    if (embedded == EmbeddedJpeg::owns_next_segment) return at;
    // If a header follows where the segment claims to end, the segment is intact. The embedded JPEG
    // is then a thumbnail, or part of a large preview.
    if (header_at(ahead, end)) continue;
    // Otherwise, either junk follows the segment, or the segment was truncated, perhaps inside its
    // thumbnail.
    const bool may_be_thumbnail =
        at >= payload_offset && (is_named_for_thumbnails(ahead) ||
                                 (embedded == EmbeddedJpeg::ends_inside &&
                                  is_app_or_comment(ahead[1]) && header_follows_junk(ahead, end)));
    if (!may_be_thumbnail) return at;
    if (embedded == EmbeddedJpeg::crosses_end && !likely) likely = at;
  }
  return likely;
}

std::size_t trailing_boundary(Bytes frame) {
  const auto tail = as_text(frame.last(std::min(frame.size(), longest_boundary)));
  const auto is_text = [](char c) { return (c >= ' ' && c <= '~') || c == '\r' || c == '\n'; };
  const std::string_view text{std::find_if_not(tail.rbegin(), tail.rend(), is_text).base(),
                              tail.end()};
  // Shorter text is left in the frame. It might be scan data, and if not, it passes as spare bytes
  // after the scan.
  constexpr std::size_t shortest = 16;
  for (const auto opening : {"\r\n--"sv, "\n--"sv, "--"sv, "\r\n"sv}) {
    const std::size_t at = text.find(opening);
    if (at != text.npos && text.size() - at >= shortest && text.find('\n', at) != text.npos)
      return text.size() - at;
  }
  return 0;
}

} // namespace mjpegcl::jpeg
