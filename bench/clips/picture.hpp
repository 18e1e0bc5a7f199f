// Uncompressed pictures, from which clips are filmed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace mjpegcl::bench {

struct Picture {
  static constexpr int channels = 3;

  /// A black one.
  Picture(int columns, int rows)
      : width{columns}, height{rows}, rgb(static_cast<std::size_t>(columns) * rows * channels) {}

  std::uint8_t* row(int y) { return &rgb[static_cast<std::size_t>(y) * width * channels]; }
  [[nodiscard]] const std::uint8_t* row(int y) const {
    return &rgb[static_cast<std::size_t>(y) * width * channels];
  }

  int width;
  int height;
  std::vector<std::uint8_t> rgb;
};

/// Reads a JPEG file.
Picture load_photograph(const std::filesystem::path& file);

/// A window on `scene`, resampled to the given size. It moves from the scene's top left corner to
/// its bottom right one as `pan` goes from 0 to 1.
Picture view(const Picture& scene, int width, int height, double pan);

/// Clouds of colour with detail at every scale, which compress much as a photograph does.
Picture landscape(int width, int height, unsigned seed);
/// Lines of glyphs in flat windows.
Picture screen_capture(int width, int height, unsigned seed);
/// A dark scene at a high gain.
Picture sensor_noise(int width, int height, unsigned seed);

} // namespace mjpegcl::bench
