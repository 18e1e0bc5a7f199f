// Decodes the JPEG on standard input with the core library alone.
#include <mjpegcl/decoder.hpp>

#include <iostream>
#include <iterator>

int main() {
  const std::vector<std::uint8_t> jpeg(std::istreambuf_iterator<char>{std::cin}, {});
  const mjpegcl::Frame frame = mjpegcl::Decoder{}.decode(jpeg);
  std::cout << frame.width << 'x' << frame.height << ' ' << name(frame.status) << '\n';
}
