#pragma once

#include "input/network/sdp.hpp"
#include "input/network/transfer.hpp"

namespace mjpegcl::input {

/// An RTP or RTCP packet of the track that is playing.
struct InterleavedPacket {
  bool is_rtcp = false;
  std::vector<std::uint8_t> bytes{};
  std::uint64_t offset = 0; ///< Counts all interleaved bytes since PLAY.
};

/// Plays a camera's JPEG track (RFC 2326), with the packets interleaved in the RTSP connection.
/// UDP is never used, since there the camera could name any address for the reader to send to.
class RtspSession {
public:
  /// Returns once the camera is playing. `deadline` bounds every wait, and must outlive this.
  RtspSession(const std::string& address, Deadline& deadline);
  RtspSession(const RtspSession&) = delete;
  RtspSession& operator=(const RtspSession&) = delete;
  ~RtspSession();

  /// Waits for the next packet, and keeps the session alive. Unset once the camera has hung up.
  std::optional<InterleavedPacket> receive();
  /// After a hang-up, returns the offset of the packet that was cut off, or nothing if the hang-up
  /// came between packets.
  [[nodiscard]] std::optional<std::uint64_t> cut_packet_offset() const;

  [[nodiscard]] const JpegTrack& track() const { return track_; }

private:
  using Clock = std::chrono::steady_clock;

  std::string describe(Location location);
  void set_up(const std::string& track_url);
  void play();
  bool wait_for_blocks();
  void start_next_request();
  bool wait_for_answer_or_blocks();
  void tear_down();

  void start(long method, const std::string& url);
  const Response& ask(long method, const std::string& url);

  Deadline& deadline_;
  std::unique_ptr<Transfer> transfer_;
  JpegTrack track_;
  std::string session_url_;
  int rtp_channel_ = 0; ///< RTCP uses the next channel.
  Clock::duration keep_alive_interval_{};
  Clock::time_point kept_alive_at_;
  std::uint64_t offset_ = 0;
};

} // namespace mjpegcl::input
