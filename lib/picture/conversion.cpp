#include "picture/conversion.hpp"

#include <algorithm>
#include <cmath>

namespace mjpegcl::picture {
namespace {

constexpr int limited_black = 16;

/// The weights of Cr in red, of Cb and Cr in green, and of Cb in blue, in 16.16 fixed point. Those
/// that expand the range are larger by 255/224.
std::array<int, 4> chroma_weights(ColorMatrix matrix, bool expands) {
  if (matrix == ColorMatrix::bt709) { // 1.5748, -0.187324, -0.468124 and 1.8556.
    return expands ? std::array{117489, -13975, -34925, 138438}
                   : std::array{103206, -12276, -30679, 121609};
  }
  // JFIF's 1.402, -0.34414, -0.71414 and 1.772, rounded as libjpeg-turbo rounds them.
  return expands ? std::array{104597, -25675, -53279, 132201}
                 : std::array{91881, -22554, -46802, 116130};
}

} // namespace

layout::Conversion conversion(Range input, Range output, ColorMatrix matrix) {
  constexpr int one = 1 << 16;
  const auto levels = [](int gain, int zero_in, int zero_out) {
    return layout::Levels{gain, zero_out * one - zero_in * gain + one / 2};
  };
  constexpr int zero = layout::CHROMA_ZERO;
  const bool expands = input == Range::limited && output == Range::full;
  const auto [cr_to_red, cb_to_green, cr_to_green, cb_to_blue] = chroma_weights(matrix, expands);

  layout::Conversion result{levels(one, 0, 0), levels(one, 0, 0), cr_to_red,
                            cb_to_green,       cr_to_green,       cb_to_blue};
  if (expands) { // Luma times 255/219, and chroma times 255/224.
    result.luma = levels(76309, limited_black, 0);
    result.chroma = levels(74606, zero, zero);
  } else if (input != output) {
    result.luma = levels(56284, 0, limited_black);
    result.chroma = levels(57569, zero, zero);
  }
  return result;
}

std::array<std::uint8_t, 3> rgb_to_ycbcr(std::array<std::uint8_t, 3> rgb, ColorMatrix matrix,
                                         Range range) {
  const auto [red, green, blue] = rgb;
  const double red_weight = matrix == ColorMatrix::bt709 ? 0.2126 : 0.299;
  const double blue_weight = matrix == ColorMatrix::bt709 ? 0.0722 : 0.114;
  const double luma = green + red_weight * (red - green) + blue_weight * (blue - green);

  const bool limited = range == Range::limited;
  const auto to_byte = [](double value) {
    return static_cast<std::uint8_t>(std::clamp(std::lround(value), 0L, 255L));
  };
  const auto chroma = [&](double primary, double weight) {
    const double difference = (primary - luma) / (2 - 2 * weight);
    return to_byte(int{layout::CHROMA_ZERO} + (limited ? difference * 224 / 255 : difference));
  };
  return {to_byte(limited ? limited_black + luma * 219 / 255 : luma), chroma(blue, blue_weight),
          chroma(red, red_weight)};
}

} // namespace mjpegcl::picture
