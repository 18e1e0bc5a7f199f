#pragma once

#include "input/container/layout.hpp"
#include "input/container/stray_bytes.hpp"

#include <deque>

namespace mjpegcl::input {

/// No JPEG is smaller. Fewer bytes than this between two frames are the container's own headers.
inline constexpr std::uint64_t smallest_frame = 100;

/// Keeps the usual size and spacing of a video's last few frames, to estimate how many frames fit
/// in some bytes or some time.
class RecentFrames {
public:
  /// `stated_step` is used as the time between frames until two frames have been seen. It may be
  /// zero.
  explicit RecentFrames(double stated_step) : usual_step_{stated_step} {}

  /// Updates the usual size and the signature. Call it before the gap ahead of `frame` is examined.
  void learn(const Packet& frame);
  /// Makes `frame` the latest. The time since the previous frame goes into the usual step, unless
  /// `follows_loss`.
  void pass(const Packet& frame, bool follows_loss);

  [[nodiscard]] const std::optional<Packet>& latest() const { return latest_; }
  [[nodiscard]] const FrameSignature& signature() const { return signature_; }
  /// The usual time between frames in ticks, or zero if it is not known.
  [[nodiscard]] double usual_step() const { return usual_step_; }
  /// When the frame after the latest is due.
  [[nodiscard]] double next_time() const;

  // These round to the nearest number, so half a frame's worth counts as one.
  [[nodiscard]] std::uint64_t frames_in_bytes(std::uint64_t bytes) const;
  [[nodiscard]] std::uint64_t frames_in_time(double ticks) const;
  /// Estimates the frames in `bytes` bytes that are not part of the container's structure. `stray`
  /// holds as many of them as could be read. A quarter of a frame's size counts as one frame here,
  /// and so does an EOI.
  [[nodiscard]] std::uint64_t frames_in_stray_bytes(Bytes stray, std::uint64_t bytes) const;
  /// A wrong size field can make the latest packet run on over the frames after it. Returns how
  /// many such frames it holds. `next` shows how many JPEGs a packet should have.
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
