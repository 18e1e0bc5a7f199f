// The numbers of range and colour conversion, for the kernels and the libjpeg route alike.
#pragma once

#include "layout.h"

#include <mjpegcl/types.hpp>

#include <array>

namespace mjpegcl::picture {

/// RGB output has the range full.
layout::Conversion conversion(Range input, Range output, ColorMatrix matrix);

/// One colour as Y, Cb and Cr.
std::array<std::uint8_t, 3> rgb_to_ycbcr(std::array<std::uint8_t, 3> rgb, ColorMatrix matrix,
                                         Range range);

} // namespace mjpegcl::picture
