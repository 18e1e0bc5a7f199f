// mosaic FILE...: draws clips of any sizes side by side with one decoder, as a stream of PPM
// images.
//
//   example-mosaic door.avi yard.mov lab.mjpeg | ffplay -f ppm_pipe -
#include <mjpegcl/reader.hpp>

#include <cmath>
#include <iostream>

constexpr mjpegcl::Size tile{320, 180};
constexpr std::size_t pixel_bytes = 3;

int main(int argc, char** argv) try {
  std::vector<mjpegcl::Reader> clips;
  for (const char* path : std::span{argv + 1, argv + argc}) clips.emplace_back(path);
  if (clips.empty()) throw std::invalid_argument{"usage: example-mosaic FILE..."};
  const auto columns = static_cast<std::size_t>(std::ceil(std::sqrt(clips.size())));
  const std::size_t rows = (clips.size() + columns - 1) / columns;
  const std::size_t pitch = columns * tile.width * pixel_bytes;
  std::vector<std::uint8_t> wall(pitch * rows * tile.height);

  // A tile is the wall's memory from its corner on, at the wall's pitch.
  std::vector<mjpegcl::Output> tiles;
  for (std::size_t clip = 0; clip < clips.size(); ++clip) {
    const std::size_t corner =
        clip / columns * tile.height * pitch + clip % columns * tile.width * pixel_bytes;
    const std::array planes{mjpegcl::HostPlane{std::span{wall}.subspan(corner), pitch}};
    tiles.push_back({.upright = true,
                     .size = tile,
                     .fit = mjpegcl::Fit::pad,
                     .destination = mjpegcl::host_destination(planes)});
  }

  // A clip that has ended, or whose frame fails, leaves its last picture on the wall.
  mjpegcl::Decoder decoder;
  while (true) {
    std::vector<mjpegcl::Packet> packets;
    for (std::size_t clip = 0; clip < clips.size(); ++clip) {
      if (std::optional<mjpegcl::Packet> packet = clips[clip].next()) {
        packet->outputs = {tiles[clip]};
        packets.push_back(std::move(*packet));
      }
    }
    if (packets.empty()) return 0;
    decoder.decode(packets);
    std::cout << "P6 " << columns * tile.width << ' ' << rows * tile.height << " 255\n";
    std::cout.write(reinterpret_cast<const char*>(wall.data()), std::ssize(wall));
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
