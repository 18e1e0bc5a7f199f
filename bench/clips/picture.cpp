#include "clips/picture.hpp"

#include "clips/files.hpp"

#include <mjpegcl/reference.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>

namespace mjpegcl::bench {
namespace {

constexpr int channels = Picture::channels;

std::uint8_t to_byte(float value) {
  return static_cast<std::uint8_t>(std::clamp(static_cast<int>(value + 0.5F), 0, 255)); // NOLINT
}

/// The source samples that make one resampled one.
struct Taps {
  int first = 0;
  std::vector<float> weights;
};

double catmull_rom(double distance) {
  return distance < 1 ? (1.5 * distance - 2.5) * distance * distance + 1
                      : ((2.5 - 0.5 * distance) * distance - 4) * distance + 2;
}

/// The filter widens when it shrinks a picture, so that no aliasing inflates the frames.
std::vector<Taps> bicubic_filter(int source_size, double origin, double step, int size) {
  const double stretch = std::max(1.0, step);
  const double radius = 2 * stretch;
  std::vector<Taps> filter(size);
  for (int index = 0; index < size; ++index) {
    const double centre = std::clamp(origin + (index + 0.5) * step - 0.5, 0.0, source_size - 1.0);
    auto& [first, weights] = filter[index];
    first = std::max(0, static_cast<int>(std::floor(centre - radius)) + 1);
    for (int at = first; at < source_size && at < centre + radius; ++at)
      weights.push_back(static_cast<float>(catmull_rom(std::abs(at - centre) / stretch)));
    const float sum = std::accumulate(weights.begin(), weights.end(), 0.0F);
    for (float& weight : weights) weight /= sum;
  }
  return filter;
}

/// Shows the source at `zoom` times its largest window of the right shape.
Picture resample(const Picture& source, int width, int height, double zoom, double pan) {
  const double step = std::min(1.0 * source.width / width, 1.0 * source.height / height) / zoom;
  const auto across =
      bicubic_filter(source.width, (source.width - width * step) * pan, step, width);
  const auto down =
      bicubic_filter(source.height, (source.height - height * step) * pan, step, height);

  Picture result{width, height};
  std::vector<float> blended(static_cast<std::size_t>(source.width) * channels);
  for (int y = 0; y < height; ++y) {
    std::ranges::fill(blended, 0.0F);
    for (int source_y = down[y].first; const float weight : down[y].weights) {
      const std::uint8_t* row = source.row(source_y++);
      for (std::size_t at = 0; at < blended.size(); ++at) blended[at] += weight * row[at];
    }
    for (std::uint8_t* out = result.row(y); const Taps& taps : across) {
      std::array<float, channels> pixel{};
      for (const float* in = &blended[taps.first * channels]; const float weight : taps.weights)
        for (float& channel : pixel) channel += weight * *in++;
      out = std::ranges::transform(pixel, out, to_byte).out;
    }
  }
  return result;
}

/// Moves each pixel's brightness by up to `luma`, and each channel by up to `chroma` more.
void add_grain(Picture& picture, int luma, int chroma, std::minstd_rand& random) {
  const auto spread = [](unsigned bits, int reach) {
    return static_cast<float>(static_cast<std::int8_t>(bits) * reach) / 128;
  };
  for (auto pixel = picture.rgb.begin(); pixel != picture.rgb.end();) {
    const auto bits = static_cast<unsigned>(random() ^ (random() << 16U));
    const float brightness = spread(bits, luma);
    for (unsigned channel = 1; channel <= channels; ++channel, ++pixel)
      *pixel = to_byte(*pixel + brightness + spread(bits >> (8 * channel), chroma));
  }
}

void fill(Picture& picture, const Rect& area, const std::array<std::uint8_t, channels>& color) {
  for (int y = area.y; y < std::min(area.y + area.height, picture.height); ++y)
    for (int x = area.x; x < std::min(area.x + area.width, picture.width); ++x)
      std::ranges::copy(color, picture.row(y) + x * channels);
}

} // namespace

Picture load_photograph(const std::filesystem::path& file) {
  const std::string jpeg = read_file(file);
  const Frame frame = ReferenceDecoder{}.decode(Packet::from({jpeg.begin(), jpeg.end()}));
  if (frame.status != Status::clean)
    throw std::runtime_error{fmt::format("{}: {}", file.string(), frame.reason)};
  Picture picture{frame.width, frame.height};
  for (int y = 0; y < frame.height; ++y) std::ranges::copy(frame.planes[0].row(y), picture.row(y));
  return picture;
}

Picture view(const Picture& scene, int width, int height, double pan) {
  constexpr double room_to_pan = 1.05;
  return resample(scene, width, height, room_to_pan, pan);
}

Picture landscape(int width, int height, unsigned seed) {
  std::minstd_rand random{seed + 1};
  const int octaves = std::max(0, static_cast<int>(std::log2(std::min(width, height))) - 1);
  Picture picture{1, 1};
  std::ranges::fill(picture.rgb, 128);
  for (int octave = octaves; octave >= 0; --octave) {
    picture = resample(picture, width >> octave, height >> octave, 1, 0.5);
    add_grain(picture, 3 * octave, 3 * octave, random);
  }
  return picture;
}

Picture screen_capture(int width, int height, unsigned seed) {
  constexpr int line_height = 20;
  constexpr int glyph_width = 9;
  std::minstd_rand random{seed + 1};
  const auto below = [&](int bound) { return static_cast<int>(random() % std::max(bound, 1)); };
  Picture picture{width, height};
  fill(picture, {0, 0, width, height}, {40, 70, 110});
  for (int windows = 0; windows < 3; ++windows) {
    const Rect window{below(width / 2), below(height / 3), width / 2, height * 2 / 3};
    fill(picture, window, {250, 250, 250});
    fill(picture, {window.x, window.y, window.width, line_height}, {60, 60, 66});
    for (int y = 2 * line_height; y < window.height - line_height; y += line_height) {
      for (int x = glyph_width, end = below(window.width - glyph_width); x < end;
           x += glyph_width) {
        if (below(6) == 0) continue;
        fill(picture, {window.x + x + below(6), window.y + y + below(4), 1, 8}, {20, 20, 20});
        fill(picture, {window.x + x, window.y + y + 4 * below(3), 6, 1}, {20, 20, 20});
      }
    }
  }
  return picture;
}

Picture sensor_noise(int width, int height, unsigned seed) {
  Picture picture = landscape(width, height, seed);
  for (std::uint8_t& sample : picture.rgb) sample /= 3;
  std::minstd_rand random{seed + 1};
  add_grain(picture, 24, 24, random);
  return picture;
}

} // namespace mjpegcl::bench
