#include "fallback/convert.hpp"

#include "picture/format.hpp"

namespace mjpegcl::fallback {
namespace {

using namespace layout;

std::uint8_t to_sample(int fixed) {
  return std::clamp(fixed >> 16, 0, 255);
}

/// Sums the samples of one component that cover the squares of 2x2 pixels in one row of squares.
class SquareSums {
public:
  SquareSums(const ChromaSource& source, std::size_t component, int y)
      : across_{source.geometry.components[component].subsampling.horizontal},
        last_x_{source.geometry.width - 1} {
    const int down = source.geometry.components[component].subsampling.vertical;
    upper_ = source.planes[component][2 * y / down];
    lower_ = source.planes[component][std::min(2 * y + 1, source.geometry.height - 1) / down];
  }

  int operator[](int x) const {
    if (across_ == 2) return 2 * (upper_[x] + lower_[x]);
    const int left = 2 * x / across_;
    const int right = std::min(2 * x + 1, last_x_) / across_;
    return upper_[left] + upper_[right] + lower_[left] + lower_[right];
  }

private:
  int across_;
  int last_x_;
  const std::uint8_t* upper_;
  const std::uint8_t* lower_;
};

} // namespace

void apply_levels(std::span<std::uint8_t> row, Levels levels) {
  for (std::uint8_t& sample : row) sample = to_sample(sample * levels.gain + levels.offset);
}

void convert_to_rgb(std::uint8_t* row, int width, bool gray, PixelFormat format,
                    const Conversion& conversion) {
  const int in_bytes = gray ? 1 : 3;
  const int out_bytes = picture::channel_count(format, 0);
  const int red = picture::has_blue_first(format) ? 2 : 0;
  // The row is converted from right to left, since an output pixel may be larger than its input.
  for (std::ptrdiff_t x = width - 1; x >= 0; --x) {
    const std::uint8_t* in = row + x * in_bytes;
    const int luma = in[0] * conversion.luma.gain + conversion.luma.offset;
    const int cb = gray ? 0 : in[1] - CHROMA_ZERO;
    const int cr = gray ? 0 : in[2] - CHROMA_ZERO;
    std::uint8_t* out = row + x * out_bytes;
    out[red] = to_sample(luma + cr * conversion.cr_to_red);
    out[1] = to_sample(luma + cb * conversion.cb_to_green + cr * conversion.cr_to_green);
    out[2 - red] = to_sample(luma + cb * conversion.cb_to_blue);
    if (out_bytes == 4) out[3] = 255;
  }
}

// Like Pillow, this takes the samples to be inverted, as Adobe's programs store them, and uses no
// colour profile. Each sample then says how much light its ink lets through, and the black sample
// scales the other three.
void cmyk_to_rgb(Bytes cmyk, std::uint8_t* red, std::uint8_t* green, std::uint8_t* blue) {
  for (std::size_t at = 0; at < cmyk.size(); at += 4) {
    const auto dimmed = [&](int light) { return (light * cmyk[at + 3] + 127) / 255; };
    *red++ = dimmed(cmyk[at]);
    *green++ = dimmed(cmyk[at + 1]);
    *blue++ = dimmed(cmyk[at + 2]);
  }
}

void pack_rgb_planes(std::span<const Rows> planes, const Rect& rect, PixelFormat format, Rows out) {
  const bool blue_first = picture::has_blue_first(format);
  const bool has_alpha = picture::channel_count(format, 0) > ALPHA_CHANNEL;
  for (int y = 0; y < rect.height; ++y) {
    const std::uint8_t* red = planes[0][rect.y + y];
    const std::uint8_t* green = planes[1][rect.y + y];
    const std::uint8_t* blue = planes[2][rect.y + y];
    std::uint8_t* to = out[y];
    for (int x = rect.x; x < rect.x + rect.width; ++x) {
      if (format == PixelFormat::gray) {
        *to++ =
            to_sample(red[x] * RED_IN_Y + green[x] * GREEN_IN_Y + blue[x] * BLUE_IN_Y + (1 << 15));
        continue;
      }
      *to++ = blue_first ? blue[x] : red[x];
      *to++ = green[x];
      *to++ = blue_first ? red[x] : blue[x];
      if (has_alpha) *to++ = UINT8_MAX;
    }
  }
}

void downsample_chroma(const ChromaSource& source, std::size_t plane, int x, int y, int width,
                       std::uint8_t* out, std::size_t step) {
  const auto write = [&](auto sample_at) {
    for (int at = 0; at < width; ++at) out[at * step] = sample_at(x + at);
  };
  if (source.color_space == ColorSpace::gray) return write([](int) { return CHROMA_ZERO; });
  if (source.color_space == ColorSpace::ycbcr) {
    return write([sums = SquareSums{source, plane, y}](int at) { return (sums[at] + 2) >> 2; });
  }
  const SquareSums red{source, 0, y};
  const SquareSums green{source, 1, y};
  const SquareSums blue{source, 2, y};
  const auto weights = plane == 1 ? std::array<int, 3>{RED_IN_CB, GREEN_IN_CB, BLUE_IN_CB}
                                  : std::array<int, 3>{RED_IN_CR, GREEN_IN_CR, BLUE_IN_CR};
  write([&](int at) {
    const int sum = red[at] * weights[0] + green[at] * weights[1] + blue[at] * weights[2];
    return (sum + CHROMA_SUM_OFFSET) >> 18;
  });
}

} // namespace mjpegcl::fallback
