// Finds the frames that a demuxer did not deliver. libavformat skips damage silently, so the
// evidence has to be gathered outside it:
//
// - An index says exactly which frames are missing.
// - The bytes between two frames that no other packet accounts for may show a JPEG's header.
// - If damage has wiped that too, the bytes are still as many as a frame's. In an AVI they are then
//   no proper chunk, and elsewhere the timestamps jump. A jump alone is a stall, and no loss.
// - A file that is shorter than it says, in bytes or in frames, has lost its end.
#pragma once

#include "input/container/gap.hpp"
#include "input/container/index_tracker.hpp"

namespace mjpegcl::input {

/// Takes every packet of a container, in order. It reports lost frames as a packet whose `loss` is
/// set.
class LossDetector {
public:
  /// `stream` must outlive it.
  LossDetector(ByteStream& stream, ContainerLayout layout);
  LossDetector(const LossDetector&) = delete;
  LossDetector& operator=(const LossDetector&) = delete;

  /// Takes a packet that is not the video's, with the time at which it ends.
  void take_other(const LocatedPacket& located, std::int64_t end_time, OtherPacket kind);
  /// Takes a packet of the video, and returns the frames that were lost just before it. If a loss
  /// has made the demuxer miscount the time, the packet's timestamp is corrected.
  std::optional<Packet> take_frame(LocatedPacket& frame);
  /// Returns the frames that were lost after the last packet.
  std::optional<Packet> finish();

  [[nodiscard]] const ContainerLayout& layout() const { return layout_; }

private:
  [[nodiscard]] bool is_made_by_damage(const LocatedPacket& other, OtherPacket kind) const;
  [[nodiscard]] std::uint64_t chunks_lost_ahead_of(const LocatedPacket& frame,
                                                   bool follows_index) const;
  [[nodiscard]] std::uint64_t packets_lost_ahead_of(const LocatedPacket& frame) const;
  [[nodiscard]] std::uint64_t packets_lost_after_header(const LocatedPacket& frame) const;
  [[nodiscard]] std::uint64_t frames_seen_in(Bytes gap_and_frame, const LocatedPacket& frame) const;
  [[nodiscard]] Packet loss_packet(Loss loss) const;

  ByteStream& stream_;
  ContainerLayout layout_;
  IndexTracker index_;
  RecentFrames recent_;
  Gap gap_;
  bool is_in_header_; ///< The gap begins at the start of the file.
  /// Added to an AVI's timestamps, to make up for the lost chunks that the demuxer did not count.
  std::int64_t time_shift_ = 0;
  bool has_reported_loss_ = false;
  std::optional<std::int64_t> others_begin_time_;
  std::int64_t others_end_time_ = 0;
};

} // namespace mjpegcl::input
