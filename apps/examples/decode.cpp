#include <mjpegcl/decoder.hpp>
#include <mjpegcl/reader.hpp>

#include <iostream>

void show(const mjpegcl::Frame& frame) { // The pixels are in frame.planes[0].
  std::cout << frame.width << 'x' << frame.height << ' ' << name(frame.status) << '\n';
}

int main(int argc, char** argv) try {
  mjpegcl::Reader reader{argc > 1 ? argv[1] : "-"};
  mjpegcl::Decoder decoder{{.format = mjpegcl::PixelFormat::rgb24}};
  while (const auto packet = reader.next()) {
    while (!decoder.send(*packet)) show(*decoder.receive()); // Full: make room.
    while (const auto frame = decoder.try_receive()) show(*frame);
  }
  while (const auto frame = decoder.receive()) show(*frame);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
