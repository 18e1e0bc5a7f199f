#include "clips/clip.hpp"

#include "clips/encoder.hpp"
#include "clips/files.hpp"
#include "runtime/resources.hpp"
#include "runtime/share_out.hpp"

#include <mjpegcl/probe.hpp>
#include <mjpegcl/reader.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <set>

namespace mjpegcl::bench {
namespace {

Packet with_bytes(Packet packet, std::vector<std::uint8_t> bytes) {
  const Packet owning = Packet::from(std::move(bytes));
  packet.data = owning.data;
  packet.owner = owning.owner;
  return packet;
}

Packet deep_copy(const Packet& packet) {
  return with_bytes(packet, {packet.data.begin(), packet.data.end()});
}

/// From the first DHT segment up to the scan header. Empty if there is none.
Bytes huffman_segments(Bytes jpeg) {
  constexpr std::array<std::uint8_t, 2> dht{0xFF, 0xC4};
  constexpr std::array<std::uint8_t, 2> sos{0xFF, 0xDA};
  const auto end = std::search(jpeg.begin(), jpeg.end(), sos.begin(), sos.end());
  return {std::search(jpeg.begin(), end, dht.begin(), dht.end()), end};
}

} // namespace

Clip with_huffman_tables(Clip clip) {
  constexpr std::size_t soi_bytes = 2;
  const std::vector<std::uint8_t> sample = encode(Picture{16, 8}, {});
  const Bytes standard = huffman_segments(sample);
  for (Packet& packet : clip.packets) {
    if (packet.data.size() < soi_bytes || !huffman_segments(packet.data).empty()) continue;
    std::vector<std::uint8_t> bytes{packet.data.begin(), packet.data.end()};
    bytes.insert(bytes.begin() + soi_bytes, standard.begin(), standard.end());
    packet = with_bytes(packet, std::move(bytes));
  }
  return clip;
}

std::size_t Clip::bytes() const {
  std::size_t sum = 0;
  for (const Packet& packet : packets) sum += packet.data.size();
  return sum;
}

Clip load_clip(const std::filesystem::path& file, std::size_t max_bytes) {
  Clip clip{file.stem().string(), {}};
  Reader reader{file.string()};
  for (std::size_t bytes = 0; bytes <= max_bytes;) {
    const std::optional<Packet> packet = reader.next();
    if (!packet) break;
    bytes += packet->data.size();
    clip.packets.push_back(deep_copy(*packet));
  }
  if (clip.bytes() == 0) throw std::runtime_error{fmt::format("{}: no frames", file.string())};
  return clip;
}

void save_clip(const Clip& clip, std::size_t frames, const std::filesystem::path& file) {
  write_file(file, [&](std::ostream& stream) {
    for (std::size_t index = 0; index < frames; ++index)
      stream.write(reinterpret_cast<const char*>(clip[index].data.data()),
                   std::ssize(clip[index].data));
  });
}

Clip spread_out(const Clip& clip, std::size_t bytes) {
  const std::size_t copies = std::max<std::size_t>(1, (bytes + clip.bytes() - 1) / clip.bytes());
  Clip spread{clip.name, std::vector<Packet>(copies * clip.packets.size())};
  runtime::share_out(spread.packets.size(), runtime::usable_cores(), [&](std::size_t index, int) {
    spread.packets[index] = deep_copy(clip[index]);
  });
  return spread;
}

Packet damage(const Packet& packet, unsigned seed) {
  std::vector<std::uint8_t> bytes{packet.data.begin(), packet.data.end()};
  const std::ptrdiff_t eighth = std::ssize(bytes) / 8;
  std::mt19937 random{seed};
  const auto cut = bytes.begin() + std::uniform_int_distribution{4 * eighth, 6 * eighth}(random);
  bytes.erase(cut, cut + eighth);
  return with_bytes(packet, std::move(bytes));
}

Packet cut_short(const Packet& packet, unsigned seed) {
  const std::size_t size = packet.data.size();
  std::mt19937 random{seed};
  const Bytes kept =
      packet.data.first(std::uniform_int_distribution{size / 4, size - size / 16}(random));
  return with_bytes(packet, {kept.begin(), kept.end()});
}

Clip with_harm(const Clip& clip, Harm harm, std::size_t one_in) {
  constexpr unsigned harmed_frames = 101;
  Clip harmed{clip.name, {}};
  for (unsigned seed = 0; seed < harmed_frames; ++seed) {
    for (std::size_t clean = 1; clean < one_in; ++clean) {
      harmed.packets.push_back(clip[harmed.packets.size()]);
    }
    harmed.packets.push_back(harm(clip[seed], seed));
  }
  return harmed;
}

std::size_t frame_pixels(const Clip& clip) {
  const FrameInfo info = probe(clip[0].data);
  return static_cast<std::size_t>(info.width) * info.height;
}

std::string describe(const Clip& clip) {
  std::set<std::string> sizes;
  for (const Packet& packet : clip.packets) {
    try {
      const FrameInfo info = probe(packet.data);
      sizes.insert(fmt::format("{}x{}", info.width, info.height));
    } catch (const Error&) {
      continue; // A capture may hold broken frames.
    }
  }
  if (sizes.empty()) throw std::runtime_error{clip.name + ": no frame has a usable header"};
  return fmt::format("{}, {} frames of {:.0f} kB",
                     sizes.size() == 1 ? *sizes.begin() : "mixed sizes", clip.packets.size(),
                     1e-3 * clip.bytes() / clip.packets.size());
}

} // namespace mjpegcl::bench
