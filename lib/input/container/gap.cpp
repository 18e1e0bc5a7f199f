#include "input/container/gap.hpp"

namespace mjpegcl::input {
namespace {

/// The usual upper bound on a container's header for a packet, or for a fragment of one.
constexpr std::uint64_t packet_header_bytes = 48;

} // namespace

void Gap::add(const LocatedPacket& located, OtherPacket kind, const RecentFrames& recent) {
  const std::uint64_t size = located.packet.data.size();
  explained_ += size;
  if (kind == OtherPacket::cover) return; // A cover lies in the file's header, and has no position.

  // The packets of a laced Matroska block all have the block's position.
  const std::uint64_t free_from = packets_.empty() ? begin_ : packets_.back().end;
  const std::uint64_t start =
      packets_.empty() ? located.packet.tag : std::max(located.packet.tag, free_from);
  const std::uint64_t ahead = start - std::min(start, free_from);
  // In ASF a picture begins ahead of its `tag`, by as much as its fragments' headers take.
  const bool is_fragmented = kind == OtherPacket::video && padding_ != 0;
  const std::uint64_t header =
      std::min(ahead, packet_header_bytes * (is_fragmented ? size / padding_ + 2 : 1));
  explained_ += header;
  if (recent.frames_in_bytes(2 * ahead) == 0) small_gap_bytes_ += ahead - header;

  // Later packets than these would lie beyond the bytes that reread() returns.
  constexpr std::size_t most_packets = 1 << 16;
  if (packets_.size() == most_packets) packets_.pop_back();
  packets_.push_back({is_fragmented ? start - header : start, start + size});
}

std::uint64_t Gap::unexplained(std::uint64_t end) const {
  return end - std::min(end, begin_ + explained_);
}

std::uint64_t Gap::less_padding(std::uint64_t unexplained, Bytes bytes) const {
  const std::uint64_t most_padding = std::min(unexplained, padding_ * (packets_.size() + 1));
  const std::uint64_t written = count_nonzero(bytes);
  const std::uint64_t headers = std::min(written, packet_header_bytes * packets_.size());
  return std::clamp(written - headers, unexplained - most_padding, unexplained);
}

std::vector<std::uint8_t> Gap::reread(ByteStream& stream, std::uint64_t end) const {
  std::vector<std::uint8_t> bytes = stream.reread(
      begin_, std::min<std::uint64_t>(end - std::min(begin_, end), ByteStream::longest_history));
  const auto place_of = [&](std::uint64_t offset) {
    return bytes.data() +
           (std::clamp<std::uint64_t>(offset, begin_, begin_ + bytes.size()) - begin_);
  };
  for (const ByteRange& packet : packets_)
    std::fill(place_of(packet.begin), place_of(packet.end), 0);
  return bytes;
}

} // namespace mjpegcl::input
