#include "output/planar_layout.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mjpegcl::cli {
namespace {

using Samples = std::vector<std::uint8_t>;

constexpr float chroma_zero = 128;

/// Converts between samples and values. `zero` is the sample for black, or for neutral chroma.
/// `gain` is the range's span as a fraction of the full range's: BT.601's limited range spans 219
/// steps of luma and 224 of chroma.
struct Levels {
  float zero;
  float gain;

  Levels(Range range, bool is_chroma)
      : zero{is_chroma                 ? chroma_zero
             : range == Range::limited ? 16.0F
                                       : 0.0F},
        gain{range == Range::full ? 1.0F : (is_chroma ? 224.0F : 219.0F) / 255} {}

  [[nodiscard]] float value(std::uint8_t sample) const { return (sample - zero) / gain; }
  [[nodiscard]] std::uint8_t sample(float value) const {
    return static_cast<std::uint8_t>(std::clamp(zero + gain * value + 0.5F, 0.0F, 255.0F));
  }
};

Samples copy(const Plane& plane) {
  Samples samples;
  samples.reserve(plane.row_bytes * plane.height);
  for (int y = 0; y < plane.height; ++y)
    samples.insert(samples.end(), plane.row(y).begin(), plane.row(y).end());
  return samples;
}

/// Upsamples a plane to one sample for each pixel. A grey frame gets neutral chroma planes.
Samples enlarge(const Frame& frame, std::size_t index) {
  Samples samples(static_cast<std::size_t>(frame.width) * frame.height, chroma_zero);
  if (index >= frame.plane_count) return samples;
  const Plane& plane = frame.planes.at(index);
  const auto [across, down] = plane.subsampling;
  std::uint8_t* out = samples.data();
  for (int y = 0; y < frame.height; ++y, out += frame.width) {
    const std::uint8_t* row = plane.row(y / down).data();
    for (int phase = 0; phase < across; ++phase) {
      for (int x = phase, sample = 0; x < frame.width; x += across) out[x] = row[sample++];
    }
  }
  return samples;
}

/// The decoder's box filter: the mean of the pixels that a sample covers, rounded half up.
Samples shrink(Samples pixels, const Frame& frame, Subsampling subsampling) {
  if (subsampling == Subsampling{}) return pixels;
  const auto [across, down] = subsampling;
  Samples samples;
  for (int top = 0; top < frame.height; top += down) {
    for (int left = 0; left < frame.width; left += across) {
      int sum = across * down / 2;
      for (int y = top; y < top + down; ++y) {
        const std::size_t row =
            static_cast<std::size_t>(std::min(y, frame.height - 1)) * frame.width;
        for (int x = left; x < left + across; ++x)
          sum += pixels[row + std::min(x, frame.width - 1)];
      }
      samples.push_back(sum / (across * down));
    }
  }
  return samples;
}

void change_range(Samples& samples, Range from, Range to, bool is_chroma) {
  if (from == to) return;
  std::array<std::uint8_t, 256> table{};
  for (std::size_t sample = 0; sample < table.size(); ++sample)
    table.at(sample) = Levels{to, is_chroma}.sample(Levels{from, is_chroma}.value(sample));
  for (std::uint8_t& sample : samples) sample = table[sample];
}

/// BT.601, in place. RGB is always full-range, and `range` is that of the YCbCr side.
void change_color_space(std::array<Samples, max_planes>& planes, bool to_rgb, Range range) {
  constexpr float red_in_luma = 0.299F;
  constexpr float blue_in_luma = 0.114F;
  constexpr float green_in_luma = 1 - red_in_luma - blue_in_luma;
  constexpr float cr_to_red = 2 * (1 - red_in_luma);
  constexpr float cb_to_blue = 2 * (1 - blue_in_luma);
  const Levels rgb{Range::full, false};
  const Levels luma{range, false};
  const Levels chroma{range, true};
  auto& [first, second, third] = planes;
  for (std::size_t at = 0; at < first.size(); ++at) {
    if (to_rgb) {
      const float y = luma.value(first[at]);
      const float blue = y + cb_to_blue * chroma.value(second[at]);
      const float red = y + cr_to_red * chroma.value(third[at]);
      first[at] = rgb.sample(red);
      second[at] = rgb.sample((y - red_in_luma * red - blue_in_luma * blue) / green_in_luma);
      third[at] = rgb.sample(blue);
    } else {
      const float red = first[at];
      const float blue = third[at];
      const float y = red_in_luma * red + green_in_luma * second[at] + blue_in_luma * blue;
      first[at] = luma.sample(y);
      second[at] = chroma.sample((blue - y) / cb_to_blue);
      third[at] = chroma.sample((red - y) / cr_to_red);
    }
  }
}

} // namespace

PlanarLayout layout_of(const Frame& frame) {
  PlanarLayout layout{.is_rgb =
                          frame.format == PixelFormat::yuv && frame.color_space == ColorSpace::rgb,
                      .range = frame.range};
  for (const Plane& plane : std::span{frame.planes}.first(frame.plane_count))
    layout.planes.push_back(plane.subsampling);
  return layout;
}

std::string describe_sampling(const PlanarLayout& layout) {
  const std::vector<Subsampling>& planes = layout.planes;
  if (planes.size() == 1) return "grey";
  const auto [across, down] = planes.back();
  std::string text;
  if (planes[0] == Subsampling{} && planes[1] == planes.back() && 4 % across == 0 && down <= 2) {
    text = fmt::format("4:{}:{}", 4 / across, down == 1 ? 4 / across : 0);
  } else {
    for (const Subsampling& plane : planes)
      text += fmt::format("{}{}x{}", text.empty() ? "" : ",", plane.horizontal, plane.vertical);
  }
  return layout.is_rgb ? text + " RGB" : text;
}

Samples convert(const Frame& frame, const PlanarLayout& target) {
  const PlanarLayout source = layout_of(frame);
  const bool changes_color_space = source.is_rgb != target.is_rgb;
  std::array<Samples, max_planes> planes;
  if (changes_color_space) {
    for (std::size_t index = 0; index < max_planes; ++index)
      planes.at(index) = enlarge(frame, index);
    change_color_space(planes, target.is_rgb, target.is_rgb ? source.range : target.range);
  }

  Samples picture;
  for (std::size_t index = 0; index < target.planes.size(); ++index) {
    const Subsampling subsampling = target.planes[index];
    Samples& plane = planes.at(index);
    if (changes_color_space) {
      plane = shrink(std::move(plane), frame, subsampling);
    } else {
      const bool keeps_size = index < source.planes.size() && source.planes[index] == subsampling;
      plane = keeps_size ? copy(frame.planes.at(index))
                         : shrink(enlarge(frame, index), frame, subsampling);
      change_range(plane, source.range, target.range, index > 0);
    }
    picture.insert(picture.end(), plane.begin(), plane.end());
  }
  return picture;
}

} // namespace mjpegcl::cli
