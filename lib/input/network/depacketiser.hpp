#pragma once

#include "input/network/jpeg_rebuilder.hpp"

#include <deque>

namespace mjpegcl::input {

/// Joins RTP packets into JPEG frames (RFC 2435), and puts a Loss in the place of each frame that
/// does not arrive whole. It expects the packets in order, as TCP delivers them.
class Depacketiser {
public:
  Depacketiser(const JpegTrack& track, const ReaderOptions& options);

  /// Takes any bytes. A frame's tag is the `offset` of its first packet.
  void push(Bytes rtp_packet, std::uint64_t offset);
  /// Tells it that no packet will follow. If the stream ended inside a packet, give its offset.
  void finish(std::optional<std::uint64_t> cut_packet_offset = {});
  /// The next frame or loss. Timestamps are in ticks of the RTP clock, and the first one is zero.
  std::optional<Packet> next();

private:
  /// A frame whose packets are coming in.
  struct PartialFrame {
    std::int64_t time = 0;
    std::uint64_t offset = 0;
    std::uint64_t packets = 0;
    RtpImage image{};
    /// Whether `image` is complete. A frame stays open after its odd field, to wait for the even
    /// one.
    bool is_image_complete = false;
    std::vector<std::uint8_t> jpeg{}; ///< The images that are complete.
    std::string fault{};              ///< Why the frame is lost. Its bytes are then not kept.
    /// The frame began before the reader joined, so it is not a loss.
    bool was_joined_midway = false;
  };

  /// How a packet follows the one before it.
  struct Step {
    std::uint64_t missing_packets = 0;
    std::int64_t ticks = 0;
  };

  std::optional<Step> step_to(const RtpPacket& packet);
  [[nodiscard]] bool belongs_to(const PartialFrame& frame, const JpegPayload& payload,
                                Step step) const;
  PartialFrame begin_frame(const JpegPayload& payload, std::uint64_t missing_packets,
                           std::uint64_t offset);
  void note_interval(std::int64_t ticks);
  [[nodiscard]] std::uint64_t count_frames_in(std::uint64_t packets, std::int64_t ticks) const;
  void add(PartialFrame& frame, const JpegPayload& payload, std::uint64_t missing_packets);
  void complete_image(PartialFrame& frame);
  void end_frame(std::string_view fault = {});
  void emit(Packet packet, std::int64_t time, std::uint64_t offset);

  int payload_type_;
  std::size_t max_packet_bytes_;
  FieldOrder field_order_;
  JpegRebuilder rebuilder_;

  std::optional<RtpPacket> previous_; ///< Only its header is valid.
  /// The packets missing or unparsable since the latest usable one.
  std::uint64_t unusable_packets_ = 0;
  std::int64_t time_ = 0; ///< The latest packet's timestamp, unwrapped.
  std::optional<PartialFrame> frame_;

  std::optional<std::int64_t> frame_time_; ///< When the latest frame began.

  // What the stream has been like, for estimates of what is lost. Each is zero until it is known.
  std::deque<std::int64_t> recent_intervals_;
  std::int64_t frame_interval_ = 0; ///< The median of those, so that a stall does not count.
  std::int64_t even_field_delay_ = 0;
  std::uint64_t packets_per_frame_ = 0;

  std::optional<std::int64_t> first_time_;
  std::deque<Packet> ready_;
};

} // namespace mjpegcl::input
