#pragma once

#include "layout.h"

#include <mjpegcl/types.hpp>

#include <array>

namespace mjpegcl::kernel_routes {

/// A launch over the Pictures of a batch is as wide as the largest needs. These are the widths.
/// They are taken before the upload, after which the host may no longer read the input.
struct PictureGrid {
  explicit PictureGrid(std::span<const layout::Picture> pictures);

  bool has_work = false; ///< False if the CPU has found every picture damaged.
  std::size_t chunks = 0;
  std::size_t table_pairs = 0;
  bool mixes_dc = false; ///< See walk.cl.
  bool is_scaled = false;
  std::size_t luma_blocks = 0;
  std::array<std::size_t, max_planes> idct_blocks{}; ///< Less those that luma_to_rgb transforms.
};

} // namespace mjpegcl::kernel_routes
