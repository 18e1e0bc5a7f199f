// Notices a frame in a raw stream that has lost all of its headers.
#pragma once

#include <mjpegcl/types.hpp>

#include <deque>
#include <optional>

namespace mjpegcl::jpeg {

/// Watches the bytes between two frames. A frame without headers leaves scan data there, and an
/// EOI. So does a camera that sends a whole buffer, in which a longer and older frame still shows
/// after the new one. That ends where the older frame did, and is mostly short:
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

  /// A frame ends at `end`. Its scan had `scan_bytes`, which is zero if it had none.
  void begin_gap(std::uint64_t end, std::uint64_t scan_bytes = 0, std::uint64_t header_bytes = 0);
  /// Takes bytes that hold no marker other than RSTn.
  void pass_data(Bytes bytes);
  /// Takes a marker other than RSTn and EOI, which ends at `end`.
  void pass_marker(std::uint64_t end);
  /// Takes an EOI that ends at `end`, and returns the frames that were lost if it was theirs.
  /// `ends_gap` says that the next frame, or the end of the stream, comes right after it.
  std::optional<LostFrames> pass_eoi(std::uint64_t end, bool ends_gap);

  /// Whether a scan of `before` bytes up to a stray marker, and `after` bytes from there, is really
  /// a whole one that lost its EOI and then one that lost its headers.
  [[nodiscard]] bool are_two_scans(std::uint64_t before, std::uint64_t after) const;

  /// How many frames a hole has wiped out that begins in one frame's headers and ends in another's,
  /// if it has left `junk` bytes between two segments. What remains may well decode as one frame.
  [[nodiscard]] std::uint64_t frames_lost_in_junk(std::uint64_t junk) const;

  [[nodiscard]] std::uint64_t gap_begin() const { return gap_begin_; }

private:
  [[nodiscard]] std::uint64_t usual_frame_bytes() const;
  void note_end(std::uint64_t end);
  [[nodiscard]] bool is_whole_scan(std::uint64_t bytes) const;

  std::uint64_t gap_begin_ = 0;
  std::optional<std::uint64_t> stale_tail_end_;
  std::uint64_t run_begin_ = 0; ///< Of the bytes since the last marker.
  std::size_t data_bytes_ = 0;  ///< Bytes that are no padding, counted only as far as needed.
  std::uint64_t frame_begin_ = 0;
  std::deque<std::uint64_t> known_ends_; ///< Of recent frames and tails, from their frame's start.
  std::uint64_t header_bytes_ = 0;
  std::uint64_t latest_scan_ = 0;
  std::uint64_t earlier_scan_ = 0;
};

} // namespace mjpegcl::jpeg
