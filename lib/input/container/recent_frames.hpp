#pragma once

#include "input/container/layout.hpp"
#include "input/container/stray_bytes.hpp"

#include <deque>

namespace mjpegcl::input {

/// No JPEG is smaller. Fewer bytes than this between two frames are the container's own headers.
inline constexpr std::uint64_t smallest_frame = 100;

/// The last few frames of a video, as the measure of how many frames some bytes or some time hold.
class RecentFrames {
public:
  /// `stated_step` stands in for the time from frame to frame until there are two. It may be zero.
  explicit RecentFrames(double stated_step) : usual_step_{stated_step} {}

  /// Learns from the bytes of a frame that is about to be looked at.
  void learn(const Packet& frame);
  /// Makes it the latest. The time since the one before is a usual step unless it `follows_loss`.
  void pass(const Packet& frame, bool follows_loss);

  [[nodiscard]] const std::optional<Packet>& latest() const { return latest_; }
  [[nodiscard]] const FrameSignature& signature() const { return signature_; }
  /// In ticks. Zero if it is not known.
  [[nodiscard]] double usual_step() const { return usual_step_; }
  /// When the frame after the latest is due.
  [[nodiscard]] double next_time() const;

  // These round to the nearest number, so half a frame's worth counts as one.
  [[nodiscard]] std::uint64_t frames_in_bytes(std::uint64_t bytes) const;
  [[nodiscard]] std::uint64_t frames_in_time(double ticks) const;
  /// For `bytes` bytes that are no part of the container, of which `remains` are at hand. There a
  /// quarter of a frame counts as one, and so does a frame's end.
  [[nodiscard]] std::uint64_t frames_in_stray_bytes(Bytes stray, std::uint64_t bytes) const;
  /// How many more frames lie inside the latest, which a wrong size has made run on over them.
  /// `next` shows how many JPEGs a packet should have.
  [[nodiscard]] std::uint64_t frames_merged_into_latest(const Packet& next) const;

private:
  std::optional<Packet> latest_;
  FrameSignature signature_;
  std::deque<double> sizes_;
  std::deque<double> steps_;
  double usual_size_ = smallest_frame;
  double usual_step_;
};

/// How many JPEGs a packet is taken to hold.
inline std::size_t fields_of(const Packet& packet) {
  return packet.field_order == FieldOrder::progressive ? 1 : 2;
}

} // namespace mjpegcl::input
