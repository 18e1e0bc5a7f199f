// Writes a raw MJPEG stream whose frames all differ.
#include "support/encoder.hpp"

#include <cstdio>
#include <cstdlib>
#include <string>

int main(int argc, char** argv) try {
  if (argc != 4) {
    std::fputs("usage: make-clip WIDTH HEIGHT FRAMES >FILE\n", stderr);
    return EXIT_FAILURE;
  }
  mjpegcl::test::Recipe recipe{.width = std::stoi(argv[1]), .height = std::stoi(argv[2])};
  for (int left = std::stoi(argv[3]); left > 0; --left, ++recipe.seed) {
    const mjpegcl::test::Buffer jpeg = encode(recipe);
    std::fwrite(jpeg.data(), 1, jpeg.size(), stdout);
  }
  return std::fflush(stdout) == 0 && std::ferror(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::fprintf(stderr, "make-clip: %s\n", error.what());
  return EXIT_FAILURE;
}
