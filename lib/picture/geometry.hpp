// The sizes of a frame's component planes, and of the planes of each pixel format.
#pragma once

#include "jpeg/header.hpp"

namespace mjpegcl::picture {

/// A component after the IDCT.
struct ComponentPlane {
  int block_size = jpeg::block_side; ///< Samples that the IDCT gives, each way.
  int width = 0;                     ///< Without the padding to whole MCUs.
  int height = 0;
  std::size_t pitch = 0; ///< With it, as are the rows.
  std::size_t padded_rows = 0;
  Subsampling subsampling;
  bool smooth = false; ///< Whether libjpeg-turbo interpolates it, or replicates its samples.
};

/// A frame, or one of its fields, at some scale.
struct Geometry {
  int scale = 1;
  int width = 0;
  int height = 0;
  std::size_t component_count = 0;
  std::array<ComponentPlane, max_planes> components{};

  /// Of a plane of the stored picture in this format.
  [[nodiscard]] Subsampling subsampling(PixelFormat format, std::size_t plane) const;
};

Geometry measure(const jpeg::Header& header, int scale);

/// The part of the woven picture that is not hidden, at 1/scale. Throws Error if there is none.
Rect visible_part(Size field, int field_count, int hidden_rows, int scale);

/// The smallest rectangle that holds both.
Rect bounding_rect(const Rect& one, const Rect& other);

} // namespace mjpegcl::picture
