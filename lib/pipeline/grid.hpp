#pragma once

#include "layout.h"

#include <mjpegcl/types.hpp>

#include <array>
#include <optional>

namespace mjpegcl::pipeline {

/// Each launch is a grid of pictures, as wide as the largest needs. These are the widths.
struct Grid {
  explicit Grid(std::span<const layout::Picture> pictures);

  std::size_t chunks = 0;
  std::size_t table_pairs = 0;
  bool mixes_dc = false; ///< See walk.cl.
  std::array<std::size_t, max_planes> blocks{};
  std::size_t strips = 0;
  std::size_t rows = 0;
  /// The variant of the output kernel that takes them all. Unset if no picture is left to decode.
  std::optional<Subsampling> chroma;
};

} // namespace mjpegcl::pipeline
