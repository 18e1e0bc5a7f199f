#include "contenders/packet_memory.hpp"

#include "contenders/library.hpp"

namespace mjpegcl::bench {
namespace {

class InPacketMemory final : public LibraryContender {
public:
  InPacketMemory(const Clip& clip, const Options& options)
      : LibraryContender{clip, options}, placed_{clip} {
    const auto memory = decoder().allocate_for_packets(clip.bytes());
    for (std::uint8_t* at = memory.get(); Packet & packet : placed_.packets) {
      std::ranges::copy(packet.data, at);
      packet.data = {at, packet.data.size()};
      packet.owner = memory;
      at += packet.data.size();
    }
  }

private:
  const Packet& packet(std::size_t index) override { return placed_[index]; }

  Clip placed_;
};

} // namespace

Candidate packet_memory_candidate(const Clip& clip, const Options& options) {
  return {"mjpegcl", Side::ours,
          [&clip, options] { return std::make_unique<InPacketMemory>(clip, options); }};
}

} // namespace mjpegcl::bench
