// The numbers of range and colour conversion, for the kernels and the libjpeg route alike.
#pragma once

#include "layout.h"

#include <mjpegcl/types.hpp>

namespace mjpegcl::picture {

/// RGB output has the range full.
constexpr layout::Conversion conversion(Range input, Range output) {
  constexpr int one = 1 << 16;
  const auto levels = [](int gain, int zero_in, int zero_out) {
    return layout::Levels{gain, zero_out * one - zero_in * gain + one / 2};
  };
  constexpr int black = 16;
  constexpr int zero = layout::CHROMA_ZERO;

  // JFIF's 1.402, -0.34414, -0.71414 and 1.772, rounded as libjpeg-turbo rounds them.
  layout::Conversion result{levels(one, 0, 0), levels(one, 0, 0), 91881, -22554, -46802, 116130};
  if (input == Range::limited && output == Range::full) {
    // Luma times 255/219, and chroma and the four weights times 255/224.
    result = {levels(76309, black, 0), levels(74606, zero, zero), 104597, -25675, -53279, 132201};
  } else if (input != output) {
    result.luma = levels(56284, 0, black);
    result.chroma = levels(57569, zero, zero);
  }
  return result;
}

} // namespace mjpegcl::picture
