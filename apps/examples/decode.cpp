#include <mjpegcl/reader.hpp>

#include <iostream>

int main(int argc, char** argv) try {
  mjpegcl::Reader reader{argc > 1 ? argv[1] : "-"};
  mjpegcl::Decoder decoder{{.format = mjpegcl::PixelFormat::rgb24}};
  while (const auto frame = reader.decode(decoder)) { // The pixels are in frame->planes[0].
    std::cout << frame->width << 'x' << frame->height << ' ' << name(frame->status) << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
