// The conversions of the output kernels that libjpeg-turbo has no call for, a row at a time.
#pragma once

#include "fallback/libjpeg.hpp"
#include "layout.h"

namespace mjpegcl::fallback {

void apply_levels(std::span<std::uint8_t> row, layout::Levels levels);

/// In place, from packed YCbCr or from grey, to a packed RGB format.
void convert_to_rgb(std::uint8_t* row, int width, bool gray, PixelFormat format,
                    const layout::Conversion& conversion);

/// Writes a row of R, G and B planes from CMYK as libjpeg-turbo gives it.
void cmyk_to_rgb(Bytes cmyk, std::uint8_t* red, std::uint8_t* green, std::uint8_t* blue);

/// Writes a rectangle of R, G and B planes in `gray` or in a packed RGB format.
void pack_rgb_planes(std::span<const Rows> planes, const Rect& rect, PixelFormat format, Rows out);

struct ChromaSource {
  const picture::Geometry& geometry;
  ColorSpace color_space;
  std::span<const Rows> planes;
};

/// Writes `width` samples of Cb (`plane` 1) or Cr (2) of 4:2:0 from `x`, `y` on, `step` bytes
/// apart.
void downsample_chroma(const ChromaSource& source, std::size_t plane, int x, int y, int width,
                       std::uint8_t* out, std::size_t step);

} // namespace mjpegcl::fallback
