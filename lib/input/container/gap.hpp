#pragma once

#include "input/byte_stream.hpp"
#include "input/container/recent_frames.hpp"

namespace mjpegcl::input {

enum class OtherPacket { sound_or_data, video, cover };

/// The bytes of a file that follow a video frame. It keeps account of those that other tracks'
/// packets explain.
class Gap {
public:
  /// `padding` is the most bytes of padding that may follow a packet.
  Gap(std::uint64_t begin, std::uint64_t padding) : begin_{begin}, padding_{padding} {}

  void add(const LocatedPacket& located, OtherPacket kind, const RecentFrames& recent);

  [[nodiscard]] std::uint64_t begin() const { return begin_; }
  /// How many of the bytes up to `end` belong neither to an added packet nor to its header.
  [[nodiscard]] std::uint64_t unexplained(std::uint64_t end) const;
  /// How many of the unexplained bytes lie between two packets, in spaces too small for a frame.
  /// They add up where the audio goes on after the video has ended.
  [[nodiscard]] std::uint64_t small_gap_bytes() const { return small_gap_bytes_; }
  /// Returns `unexplained`, less the number of zeros in `bytes` that may be padding.
  [[nodiscard]] std::uint64_t less_padding(std::uint64_t unexplained, Bytes bytes) const;
  /// Reads the gap again up to `end`, or as far as a stream can remember. The added packets are
  /// overwritten with zeros.
  [[nodiscard]] std::vector<std::uint8_t> reread(ByteStream& stream, std::uint64_t end) const;

private:
  struct ByteRange {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
  };

  std::uint64_t begin_;
  std::uint64_t padding_;
  std::vector<ByteRange> packets_;
  std::uint64_t explained_ = 0;
  std::uint64_t small_gap_bytes_ = 0;
};

} // namespace mjpegcl::input
