// What a container's header and index state, in types that do not depend on libavformat.
#pragma once

#include <mjpegcl/packet.hpp>

#include <algorithm>

namespace mjpegcl::input {

/// A damaged file can state any time. Within this bound, sums and differences cannot overflow.
inline constexpr std::int64_t latest_timestamp = std::int64_t{1} << 60;

constexpr std::int64_t bounded_timestamp(std::int64_t ticks) {
  return std::clamp(ticks, -latest_timestamp, latest_timestamp);
}

struct IndexEntry {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::int64_t timestamp = 0;
};

/// Times are in the video's time base.
struct ContainerLayout {
  enum class Framing {
    timed_packets,  ///< Each packet follows the last, and has its timestamp: Matroska, and most.
    counted_chunks, ///< As above, but a timestamp is a count of the chunks ahead: AVI.
    index_only,     ///< What the index does not list is not part of the video: MOV and MP4.
  };

  Framing framing = Framing::timed_packets;
  std::vector<IndexEntry> index{};
  /// The chunks that an AVI's index lists for its other tracks, in the order of the file.
  std::vector<IndexEntry> other_chunks{};
  std::uint64_t data_begin = 0; ///< No frame lies ahead of this offset.
  std::optional<std::int64_t> end_time{};
  double stated_step = 0; ///< The time from one frame to the next, or zero if it is not stated.
  std::uint64_t stated_size = 0; ///< The size of the file, or zero if it is not stated.
  std::uint64_t padding = 0;     ///< The most padding that may follow a packet, in bytes.
  std::string_view index_signature{};
};

/// A packet that a demuxer delivered, and its place in the file.
struct LocatedPacket {
  Packet packet{}; ///< Its `tag` is where it begins.
  std::uint64_t end = 0;
};

} // namespace mjpegcl::input
