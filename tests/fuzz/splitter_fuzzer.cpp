// The packets of any stream lie in it, in order, and do not depend on how it is cut into pieces.
#include <mjpegcl/splitter.hpp>

#include <algorithm>
#include <cstdlib>

namespace {

using namespace mjpegcl;

void require(bool holds) {
  if (!holds) std::abort();
}

std::vector<Packet> take_all(Splitter& splitter) {
  splitter.finish();
  std::vector<Packet> packets;
  while (auto packet = splitter.next()) packets.push_back(std::move(*packet));
  return packets;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const Bytes stream{data, size};
  // The last byte doubles as the settings, so that plain JPEGs serve as seeds.
  const std::size_t piece_size = 1 + (stream.back() % 16) * (stream.back() % 16) * 11;
  const Limits limits{.max_packet_bytes = stream.back() < 64 ? 100 : Limits{}.max_packet_bytes};

  Splitter whole{limits};
  whole.push(stream);
  const auto expected = take_all(whole);

  Splitter in_pieces{limits};
  for (std::size_t at = 0; at < size; at += piece_size) {
    const Bytes bytes = stream.subspan(at, std::min(piece_size, size - at));
    const Packet copy = Packet::from({bytes.begin(), bytes.end()});
    in_pieces.push({copy.data, copy.owner});
  }
  const auto packets = take_all(in_pieces);

  require(packets.size() == expected.size());
  std::uint64_t end = 0;
  for (std::size_t index = 0; index < packets.size(); ++index) {
    const Packet& packet = packets[index];
    require(packet.tag == expected[index].tag && packet.tag >= end);
    end = packet.tag + packet.data.size();
    require(end <= size && packet.data.size() <= limits.max_packet_bytes + 1);
    require(std::ranges::equal(packet.data, expected[index].data));
    require(std::ranges::equal(packet.data, stream.subspan(packet.tag, packet.data.size())));
  }
  return 0;
}
