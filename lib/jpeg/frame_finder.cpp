#include "jpeg/frame_finder.hpp"

#include "jpeg/markers.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace mjpegcl::jpeg {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t page_bytes = 1024;

std::size_t find_beyond_restarts(Bytes bytes, std::size_t from) {
  std::size_t at = find_marker(bytes, from);
  while (at < bytes.size() && is_restart(bytes[at + 1])) at = find_marker(bytes, at + 2);
  return at;
}

std::size_t find_beyond_restarts(const StreamView& view, std::size_t from) {
  const Bytes bytes = view.bytes;
  if (view.marked_pages == nullptr) return find_beyond_restarts(bytes, from);
  for (std::size_t page = from / page_bytes; page < view.marked_pages->size(); ++page) {
    if (!(*view.marked_pages)[page]) continue;
    const Bytes up_to_page = bytes.first(std::min(bytes.size(), (page + 1) * page_bytes + 1));
    const std::size_t at = find_beyond_restarts(up_to_page, std::max(from, page * page_bytes));
    if (at < up_to_page.size()) return at;
  }
  return bytes.size();
}

} // namespace

void mark_pages(Bytes bytes, std::size_t searched, std::vector<bool>& marked) {
  marked.resize(bytes.size() / page_bytes + 1);
  // The last byte that was searched may be the first half of a marker, so it is searched again.
  const std::size_t from = searched == 0 ? 0 : searched - 1;
  for (std::size_t at = find_beyond_restarts(bytes, from); at < bytes.size();
       at = find_beyond_restarts(bytes, (at / page_bytes + 1) * page_bytes)) {
    marked[at / page_bytes] = true;
  }
}

bool FrameFinder::MpfIndex::lists(const Extent& extent) const {
  if (index.empty()) return false;
  // An entry has the size and then the offset, 32 bits each, in the byte order of a TIFF header.
  const bool big_endian = index.front() == 'M';
  std::array<std::uint8_t, 8> entry{};
  for (std::size_t byte = 0; byte < 4; ++byte) {
    const std::size_t shift = 8 * (big_endian ? 3 - byte : byte);
    entry[byte] = static_cast<std::uint8_t>(extent.size >> shift);
    entry[byte + 4] = static_cast<std::uint8_t>((extent.offset - origin) >> shift);
  }
  return std::search(index.begin(), index.end(), entry.begin(), entry.end()) != index.end();
}

std::optional<Extent> FrameFinder::next(const StreamView& view) {
  if (next_loss_) return std::exchange(next_loss_, std::nullopt);
  const std::size_t size = view.bytes.size();
  while (true) {
    const std::size_t from = position_ - view.offset;
    const std::size_t at = find_beyond_restarts(view, from);
    // The last byte may be the first half of a marker.
    position_ = view.offset + (at == size && from < size && !view.is_last ? size - 1 : at);
    if (!frame_.is_confirmed || !frame_.begin)
      gap_.pass_data(view.bytes.subspan(from, position_ - view.offset - from));
    if (const auto extent = enforce_limit()) return extent;
    if (at == size) return view.is_last ? close(view) : std::nullopt;

    Lookahead ahead{view.bytes.subspan(at), view.is_last};
    const auto extent = visit_marker(view, ahead);
    if (extent || ahead.needs_more_data()) return extent;
  }
}

// If `ahead` needs more data, this function and visit_segment() change no state, because the same
// marker is visited again when the data has come.
std::optional<Extent> FrameFinder::visit_marker(const StreamView& view, Lookahead& ahead) {
  if (ahead[1] == marker::eoi) return visit_eoi(view, ahead);
  // Right after the previous frame, an SOI and one header marker are enough to start a new one. The
  // frame may be truncated before any segment that could be recognised.
  const bool is_due = position_ - gap_.gap_begin() <= longest_boundary;
  const bool is_sure_start = is_due && !frame_.begin && opens_headers(ahead);
  const bool is_start = is_sure_start || starts_frame(ahead);
  const SegmentKind kind = recognize_segment(ahead);
  if (ahead.needs_more_data()) return {};

  gap_.pass_marker(position_ + 2);
  if (is_start) {
    const auto extent = close(view);
    frame_ = {.place = Place::headers, .begin = position_, .is_confirmed = is_sure_start};
    position_ += 2;
    return extent;
  }
  if (frame_.place == Place::between_frames && kind != SegmentKind::none) {
    frame_.place = Place::headers; // These are the headers of a frame that has lost its SOI.
  } else if (frame_.place == Place::scan) {
    if (frame_.has_more_scans ? kind == SegmentKind::frame_header : kind != SegmentKind::none)
      return close(view);
  }
  // Inside the scan of a single-scan frame, a marker is damage. The two bytes after it are not a
  // segment length.
  const bool expects_segments = frame_.place == Place::headers || frame_.has_more_scans;
  if (expects_segments && is_header_marker(ahead[1])) return visit_segment(view, ahead, kind);
  if (frame_.place == Place::scan && !frame_.has_more_scans && !frame_.stray_marker)
    frame_.stray_marker = position_;
  position_ += 2;
  return {};
}

std::optional<Extent> FrameFinder::visit_eoi(const StreamView& view, Lookahead& ahead) {
  const bool ends_known_frame = frame_.is_confirmed && (frame_.begin || frame_.is_past_limit);
  const bool ends_gap =
      !ends_known_frame && (!ahead.has(4) || ahead.holds(2, "\xFF\xD8") || ahead.holds(2, "\r\n"));
  if (ahead.needs_more_data()) return {};
  const std::uint64_t end = position_ + 2;
  // A stray marker in the scan may be where the next frame begins, with its headers lost. That must
  // be reported here: a decoder stops at the marker, and calls the frame clean if it has all of its
  // blocks.
  const bool hides_a_frame =
      ends_known_frame && frame_.scan_begin && frame_.stray_marker &&
      gap_.are_two_scans(*frame_.stray_marker - *frame_.scan_begin, end - *frame_.stray_marker);
  position_ = hides_a_frame ? *frame_.stray_marker : end;
  const auto extent = close(view);
  if (hides_a_frame) {
    next_loss_ = {position_, 0, 1};
    position_ = end;
    gap_.begin_gap(end);
  }
  if (ends_known_frame) return extent;
  const auto lost = gap_.pass_eoi(end, ends_gap);
  return lost ? std::optional{Extent{lost->offset, 0, lost->count}} : std::nullopt;
}

std::optional<Extent> FrameFinder::visit_segment(const StreamView& view, Lookahead& ahead,
                                                 SegmentKind kind) {
  // After a truncated segment, the rest of the bytes that it claimed are searched again. The
  // allowance limits this, which keeps the time linear in a stream of nothing but truncated
  // segments. Real streams never use it up.
  constexpr std::size_t allowance = std::size_t{4} << 20;
  const auto cut = reread_bytes_ < allowance + position_ ? find_truncation(ahead) : std::nullopt;
  const std::size_t claimed_size = ahead.segment_end(0);
  if (!cut) ahead.has(claimed_size);
  if (ahead.needs_more_data()) return {};
  const std::size_t size = cut.value_or(std::min(claimed_size, ahead.bytes().size()));
  reread_bytes_ += claimed_size - size;
  Lookahead segment{ahead.bytes().first(size), true};
  const bool has_start = frame_.place == Place::headers && frame_.begin && frame_.is_confirmed;
  const std::uint64_t junk = has_start ? position_ - frame_.segment_end.value_or(position_) : 0;
  note_segment(segment, kind);
  frame_.segment_end = position_ += size;
  if (cut) return close(view);
  const std::uint64_t lost_frames = gap_.frames_lost_in_junk(junk);
  return lost_frames != 0 ? std::optional{Extent{*frame_.begin, 0, lost_frames}} : std::nullopt;
}

void FrameFinder::note_segment(Lookahead& segment, SegmentKind kind) {
  // If the frame has lost its SOI, it is taken to begin at its frame header or scan header.
  const bool lost_here = kind == SegmentKind::frame_header || kind == SegmentKind::scan_header;
  if (lost_here && !frame_.begin && !frame_.is_past_limit) frame_.begin = position_;
  frame_.is_confirmed = frame_.is_confirmed || kind != SegmentKind::none;

  constexpr std::size_t frame_components_at = 9;
  constexpr std::size_t scan_components_at = 4;
  constexpr std::size_t index_at = 8;
  constexpr std::size_t longest_index = 1024;
  const std::uint8_t code = segment[1];
  if (kind == SegmentKind::frame_header && segment.has(frame_components_at + 1)) {
    frame_.components = segment[frame_components_at];
    frame_.has_more_scans = (code - marker::sof0) % 4 == 2; // The progressive processes.
  } else if (code == marker::sos) {
    frame_.place = Place::scan;
    if (!frame_.scan_begin) frame_.scan_begin = position_;
    if (segment.has(scan_components_at + 1) && segment[scan_components_at] != frame_.components)
      frame_.has_more_scans = true;
  } else if (code == marker::app0 + 2 && segment.holds(4, "MPF\0"sv)) {
    Bytes index = segment.bytes().subspan(index_at);
    index = index.first(std::min(index.size(), longest_index));
    frame_.mpf_index = {position_ + index_at, {index.begin(), index.end()}};
  }
}

std::optional<Extent> FrameFinder::close(const StreamView& view) {
  OpenFrame frame = std::exchange(frame_, {});
  if (frame.is_past_limit && frame.is_confirmed) gap_.begin_gap(position_);
  if (!frame.begin || !frame.is_confirmed) return {};
  const Bytes bytes = view.bytes.subspan(*frame.begin - view.offset, position_ - *frame.begin);
  Extent extent{*frame.begin, bytes.size() - trailing_boundary(bytes)};
  const bool is_attachment = mpf_index_.lists(extent);
  const std::uint64_t scan_begin = is_attachment ? position_ : frame.scan_begin.value_or(position_);
  gap_.begin_gap(position_, position_ - scan_begin, scan_begin - *frame.begin);
  if (is_attachment) return {};
  mpf_index_ = std::move(frame.mpf_index);
  if (extent.size > max_frame_bytes_) extent.size = max_frame_bytes_ + 1;
  return extent;
}

std::optional<Extent> FrameFinder::enforce_limit() {
  if (!frame_.begin) return {};
  const std::uint64_t begin = *frame_.begin;
  if (position_ - begin <= longest_boundary ||
      position_ - begin - longest_boundary <= max_frame_bytes_)
    return {};
  frame_.begin.reset();
  frame_.is_past_limit = true;
  if (!frame_.is_confirmed) return {};
  return Extent{begin, max_frame_bytes_ + 1};
}

} // namespace mjpegcl::jpeg
