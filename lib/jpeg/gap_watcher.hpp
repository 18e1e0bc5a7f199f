// Notices a frame in a raw stream that has lost all of its headers.
#pragma once

#include <mjpegcl/types.hpp>

#include <optional>

namespace mjpegcl::jpeg {

/// Watches the bytes between two frames. A frame without headers leaves scan data there, and an
/// EOI. So does a camera that sends a whole buffer, in which a longer and older frame still shows
/// after the new one. Only the length tells them apart:
///
///   stale tail   [ frame, 90 kB ][ 10 kB, EOI ]            together about one scan
///   lost frame   [ frame, 90 kB ][ 85 kB, EOI ]            together about two
///
/// All positions are offsets in the stream.
class GapWatcher {
public:
  /// A frame ends at `end`. Its scan had `scan_bytes`, which is zero if it had none.
  void begin_gap(std::uint64_t end, std::uint64_t scan_bytes);
  /// Takes bytes that hold no marker other than RSTn.
  void pass_data(Bytes bytes);
  /// Takes a marker other than RSTn and EOI, which ends at `end`.
  void pass_marker(std::uint64_t end);
  /// Takes an EOI that ends at `end`, and returns where a lost frame began if it was that one's.
  std::optional<std::uint64_t> pass_eoi(std::uint64_t end);

  [[nodiscard]] std::uint64_t gap_begin() const { return gap_begin_; }

private:
  [[nodiscard]] bool is_whole_scan(std::uint64_t run_bytes) const;

  std::uint64_t gap_begin_ = 0;
  std::optional<std::uint64_t> stale_tail_end_;
  std::uint64_t run_begin_ = 0; ///< Of the bytes since the last marker.
  std::size_t run_data_ = 0; ///< How many of them are not padding, counted only as far as needed.
  std::uint64_t latest_scan_ = 0;
  std::uint64_t earlier_scan_ = 0;
};

} // namespace mjpegcl::jpeg
