#pragma once

#include <mjpegcl/packet.hpp>

#include <filesystem>
#include <string>

namespace mjpegcl::bench {

/// Compressed frames in ordinary host memory. Never empty.
struct Clip {
  std::string name;
  std::vector<Packet> packets;

  /// The clip plays in a loop.
  const Packet& operator[](std::size_t index) const { return packets[index % packets.size()]; }
  [[nodiscard]] std::size_t bytes() const;
};

/// Reads frames until they pass `max_bytes`.
Clip load_clip(const std::filesystem::path& file, std::size_t max_bytes);

/// Writes a raw MJPEG stream of `frames` frames.
void save_clip(const Clip& clip, std::size_t frames, const std::filesystem::path& file);

/// Whole copies of the clip, each at addresses of its own, until they fill `bytes`. A decoder that
/// loops over these finds no input in the CPU's caches, as with a real stream.
Clip spread_out(const Clip& clip, std::size_t bytes);

/// The clip with the standard Huffman tables written into each frame that relies on them.
Clip with_huffman_tables(Clip clip);

/// A copy with a stretch of its scan cut out, as by a lost network packet.
Packet damage(const Packet& packet, unsigned seed);

/// A copy that ends somewhere in the last three quarters of its bytes.
Packet cut_short(const Packet& packet, unsigned seed);

using Harm = Packet (*)(const Packet&, unsigned seed);

/// The clip in a loop, with one frame in `one_in` harmed. It is long enough to have many different
/// harmed frames, since some cost far more than others.
Clip with_harm(const Clip& clip, Harm harm, std::size_t one_in);

/// Of the first frame.
std::size_t frame_pixels(const Clip& clip);

/// Such as "1920x1080, 32 frames of 398 kB".
std::string describe(const Clip& clip);

} // namespace mjpegcl::bench
