// Notices a frame in a raw stream that has lost all of its headers.
#pragma once

#include <mjpegcl/types.hpp>

#include <deque>
#include <optional>

namespace mjpegcl::jpeg {

/// Watches the bytes between two frames. A frame that has lost its headers leaves scan data and an
/// EOI there. The same is left by a camera that sends its whole capture buffer, in which the tail
/// of an older, longer frame follows the new one. Such a stale tail ends where the older frame did,
/// and is usually short:
///
///   stale tail   [ frame, 90 kB ][ 10 kB, EOI ]            together about one scan
///   lost frame   [ frame, 90 kB ][ 85 kB, EOI ]            together about two
///
/// All positions are offsets in the stream.
class GapWatcher {
public:
  struct LostFrames {
    std::uint64_t offset = 0;
    std::uint64_t count = 0;
  };

  /// Notes that a frame ends at `end`. `scan_bytes` is the size of its scan, or zero if it had
  /// none.
  void begin_gap(std::uint64_t end, std::uint64_t scan_bytes = 0, std::uint64_t header_bytes = 0);
  /// Takes bytes that hold no marker other than RSTn.
  void pass_data(Bytes bytes);
  /// Takes a marker other than RSTn and EOI, which ends at `end`.
  void pass_marker(std::uint64_t end);
  /// Takes an EOI that ends at `end`. If it ends frames that lost their headers, returns those.
  /// `ends_gap` says that the next frame, or the end of the stream, comes right after the EOI.
  std::optional<LostFrames> pass_eoi(std::uint64_t end, bool ends_gap);

  /// A scan has `before` bytes up to a stray marker, and `after` bytes from there on. Returns true
  /// if it is really two scans: a whole one that lost its EOI, and one that lost its headers.
  [[nodiscard]] bool are_two_scans(std::uint64_t before, std::uint64_t after) const;

  /// Returns how many frames were overwritten by `junk` bytes that lie between two header segments.
  /// Damage that begins in one frame's headers and ends in a later frame's leaves bytes that may
  /// well decode as a single frame.
  [[nodiscard]] std::uint64_t frames_lost_in_junk(std::uint64_t junk) const;

  [[nodiscard]] std::uint64_t gap_begin() const { return gap_begin_; }

private:
  [[nodiscard]] std::uint64_t usual_frame_bytes() const;
  void note_end(std::uint64_t end);
  [[nodiscard]] bool is_whole_scan(std::uint64_t bytes) const;

  std::uint64_t gap_begin_ = 0;
  std::optional<std::uint64_t> stale_tail_end_;
  std::uint64_t run_begin_ = 0; ///< Where the latest marker ended.
  std::size_t data_bytes_ = 0;  ///< Counts the bytes that are not padding, up to `least_data`.
  std::uint64_t frame_begin_ = 0;
  /// Where recent frames and stale tails ended, as distances from the start of their frame.
  std::deque<std::uint64_t> known_ends_;
  std::uint64_t header_bytes_ = 0;
  std::uint64_t latest_scan_ = 0;
  std::uint64_t earlier_scan_ = 0;
};

} // namespace mjpegcl::jpeg
