#include "jpeg/gap_watcher.hpp"

#include "jpeg/markers.hpp"

#include <algorithm>
#include <utility>

namespace mjpegcl::jpeg {
namespace {

/// With less data than this, a run is a buffer's padding ahead of a second EOI.
constexpr std::size_t least_data = 32;

} // namespace

void GapWatcher::begin_gap(std::uint64_t end, std::uint64_t scan_bytes) {
  if (scan_bytes != 0) earlier_scan_ = std::exchange(latest_scan_, scan_bytes);
  gap_begin_ = end;
  stale_tail_end_.reset();
  pass_marker(end);
}

void GapWatcher::pass_data(Bytes bytes) {
  for (auto byte = bytes.begin(); byte != bytes.end() && run_data_ < least_data; ++byte) {
    if (*byte != 0 && *byte != marker::prefix) ++run_data_;
  }
}

void GapWatcher::pass_marker(std::uint64_t end) {
  run_begin_ = end;
  run_data_ = 0;
}

std::optional<std::uint64_t> GapWatcher::pass_eoi(std::uint64_t end) {
  const std::uint64_t run_bytes = end - run_begin_;
  // Other binary data, such as a video after a photo, has a marker every 256 bytes. Only by
  // chance does one of its runs make up half of the gap.
  const bool is_scan = run_data_ >= least_data && 2 * run_bytes >= end - gap_begin_;
  if (is_scan && is_whole_scan(run_bytes)) {
    const std::uint64_t begin = stale_tail_end_.value_or(gap_begin_);
    begin_gap(end, 0);
    return begin;
  }
  stale_tail_end_ = end;
  pass_marker(end);
  return std::nullopt;
}

bool GapWatcher::is_whole_scan(std::uint64_t run_bytes) const {
  if (latest_scan_ == 0) return false; // The stream was joined in mid-frame.
  // Two scans are looked at, because the latest may have been cut short by a false EOI.
  const std::uint64_t usual = std::max(latest_scan_, earlier_scan_);
  const std::uint64_t one_and_a_half = usual + usual / 2;
  // A dump of a capture buffer may end in the tail of a far larger frame.
  const bool may_be_buffer_dump = stale_tail_end_ || earlier_scan_ == 0;
  if (may_be_buffer_dump && run_bytes > one_and_a_half) return false;
  return latest_scan_ + run_bytes >= one_and_a_half;
}

} // namespace mjpegcl::jpeg
