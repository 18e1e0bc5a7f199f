#pragma once

#include "input/byte_stream.hpp"
#include "input/container/recent_frames.hpp"

namespace mjpegcl::input {

enum class OtherPacket { sound_or_data, video, cover };

/// The bytes of a file from the end of one frame on, and what other tracks' packets take of them.
class Gap {
public:
  /// `padding` is the most that may follow a packet.
  Gap(std::uint64_t begin, std::uint64_t padding) : begin_{begin}, padding_{padding} {}

  void add(const LocatedPacket& located, OtherPacket kind, const RecentFrames& recent);

  [[nodiscard]] std::uint64_t begin() const { return begin_; }
  /// How many of the bytes up to `end` are neither such a packet nor its header.
  [[nodiscard]] std::uint64_t unexplained(std::uint64_t end) const;
  /// How many of those lie between two packets where no frame would fit. Where sound outlasts the
  /// video, they add up.
  [[nodiscard]] std::uint64_t small_gap_bytes() const { return small_gap_bytes_; }
  /// Takes from a number of `unexplained` bytes the zeros among `bytes` that may be padding.
  [[nodiscard]] std::uint64_t less_padding(std::uint64_t unexplained, Bytes bytes) const;
  /// The bytes up to `end`, or as many as a stream can remember, with those packets blanked.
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
