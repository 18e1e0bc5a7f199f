#include "jpeg/gap_watcher.hpp"

#include "jpeg/markers.hpp"

#include <algorithm>
#include <utility>

namespace mjpegcl::jpeg {
namespace {

/// A gap with fewer data bytes than this is not a lost frame. It is a buffer's padding, followed by
/// a second EOI.
constexpr std::size_t least_data = 32;

} // namespace

void GapWatcher::begin_gap(std::uint64_t end, std::uint64_t scan_bytes,
                           std::uint64_t header_bytes) {
  if (scan_bytes != 0) {
    earlier_scan_ = std::exchange(latest_scan_, scan_bytes);
    header_bytes_ = header_bytes;
    frame_begin_ = end - scan_bytes - header_bytes;
    note_end(end);
  }
  gap_begin_ = end;
  stale_tail_end_.reset();
  data_bytes_ = 0;
  pass_marker(end);
}

void GapWatcher::pass_data(Bytes bytes) {
  for (auto byte = bytes.begin(); byte != bytes.end() && data_bytes_ < least_data; ++byte) {
    if (*byte != 0 && *byte != marker::prefix) ++data_bytes_;
  }
}

void GapWatcher::pass_marker(std::uint64_t end) {
  run_begin_ = end;
}

std::optional<GapWatcher::LostFrames> GapWatcher::pass_eoi(std::uint64_t end, bool ends_gap) {
  // Other binary data, such as a video after a photo, has a marker about every 256 bytes, and now
  // and then an EOI. So an EOI counts only if it ends the gap, or if the run without markers before
  // it is at least half of the gap.
  const bool is_no_accident = ends_gap || 2 * (end - run_begin_) >= end - gap_begin_;
  const std::uint64_t begin = stale_tail_end_.value_or(gap_begin_);
  const bool is_stale = std::ranges::count(known_ends_, end - frame_begin_) != 0;
  if (data_bytes_ >= least_data && is_no_accident && !is_stale && is_whole_scan(end - begin)) {
    const std::uint64_t frame_bytes = usual_frame_bytes();
    const std::uint64_t count = (end - begin + frame_bytes / 2) / frame_bytes;
    begin_gap(end);
    return LostFrames{begin, std::max<std::uint64_t>(count, 1)};
  }
  if (!is_no_accident) {
    pass_marker(end);
    return std::nullopt;
  }
  note_end(end);
  data_bytes_ = 0;
  stale_tail_end_ = end;
  pass_marker(end);
  return std::nullopt;
}

void GapWatcher::note_end(std::uint64_t end) {
  // A driver fills up to 32 buffers in turn, and each may show several old frames.
  constexpr std::size_t most_ends = 256;
  if (known_ends_.size() == most_ends) known_ends_.pop_front();
  known_ends_.push_back(end - frame_begin_);
}

std::uint64_t GapWatcher::frames_lost_in_junk(std::uint64_t junk) const {
  // Some cameras write junk into every frame's headers. That was counted in the last frame's
  // `header_bytes_` too, so damage must be much larger than those.
  const std::uint64_t frame_bytes = usual_frame_bytes();
  const bool is_hole =
      latest_scan_ != 0 && junk >= frame_bytes - frame_bytes / 4 && junk > 2 * header_bytes_;
  return is_hole ? (junk + frame_bytes / 2) / frame_bytes : 0;
}

std::uint64_t GapWatcher::usual_frame_bytes() const {
  return header_bytes_ + std::max(latest_scan_, earlier_scan_);
}

bool GapWatcher::are_two_scans(std::uint64_t before, std::uint64_t after) const {
  const std::uint64_t usual = std::max(latest_scan_, earlier_scan_);
  return usual != 0 && before >= usual - usual / 4 && before <= usual + usual / 4 &&
         after >= usual / 2;
}

bool GapWatcher::is_whole_scan(std::uint64_t bytes) const {
  if (latest_scan_ == 0) return false; // The stream was joined in mid-frame.
  // Two scans are looked at, because the latest may have been cut short by a false EOI.
  const std::uint64_t usual = std::max(latest_scan_, earlier_scan_);
  const std::uint64_t one_and_a_half = usual + usual / 2;
  // A dump of a capture buffer may end in the tail of a far larger frame.
  const bool may_be_buffer_dump = stale_tail_end_ || earlier_scan_ == 0;
  if (may_be_buffer_dump && bytes > one_and_a_half) return false;
  // A frame and a stale tail add up to about one scan, and a frame and a lost frame to about two.
  // The threshold lies halfway.
  return latest_scan_ + bytes >= one_and_a_half;
}

} // namespace mjpegcl::jpeg
