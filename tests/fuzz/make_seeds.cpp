// make-seeds FOLDER: writes small JPEGs of every kind for the fuzzers to start from.
#include "support/encoder.hpp"

#include <filesystem>
#include <fstream>

int main(int count, char** arguments) {
  using namespace mjpegcl;
  if (count != 2) return 2;
  const std::filesystem::path folder = arguments[1];
  std::filesystem::create_directories(folder);
  for (int seed = 0; seed < 90; ++seed) {
    const test::Buffer jpeg =
        test::encode({.width = 9 + seed,
                      .height = 8 + seed % 31,
                      .color_space = static_cast<ColorSpace>(seed / 30),
                      .sampling = {{{1 + seed % 4, 1 + seed % 7 / 4}, {1, 1}, {1, 1}}},
                      .quality = 10 + seed,
                      .tables = static_cast<test::Tables>(seed % 5),
                      .restart_interval = seed % 11 % 3,
                      .content = static_cast<test::Content>(seed % 6)});
    std::ofstream{folder / (std::to_string(seed) + ".jpg"), std::ios::binary}.write(
        reinterpret_cast<const char*>(jpeg.data()), static_cast<std::streamsize>(jpeg.size()));
  }
}
