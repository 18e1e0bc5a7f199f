#include <mjpegcl/reader.hpp>

#include <iostream>

int main(int argc, char** argv) try {
  mjpegcl::Reader reader{argc > 1 ? argv[1] : "-"};
  mjpegcl::Decoder decoder{
      {.format = mjpegcl::PixelFormat::gray, .size = {1, 1}, .filter = mjpegcl::Filter::box}};
  while (const auto frame = reader.decode(decoder)) { // Prints the mean brightness of each frame.
    if (frame->status != mjpegcl::Status::failed) std::cout << +frame->planes[0].row(0)[0] << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
