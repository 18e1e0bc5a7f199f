#include "pipeline/grid.hpp"

#include "jpeg/header.hpp"
#include "pipeline/program.hpp"

namespace mjpegcl::pipeline {
namespace {

/// Which variant of the output kernel takes the picture.
Subsampling chroma_variant(const layout::Picture& picture) {
  const auto& [luma, cb, cr] = picture.components;
  const bool usual = picture.component_count == 3 && picture.rgb_coded == 0 &&
                     luma.expand_x * luma.expand_y == 1 && cb.expand_x == cr.expand_x &&
                     cb.expand_y == cr.expand_y &&
                     (cb.smooth != 0 || cb.expand_x * cb.expand_y == 1);
  return usual ? Subsampling{static_cast<int>(cb.expand_x), static_cast<int>(cb.expand_y)}
               : any_chroma;
}

void widen(std::size_t& width, std::size_t needed) {
  width = std::max(width, needed);
}

} // namespace

Grid::Grid(std::span<const layout::Picture> pictures) {
  constexpr std::size_t strip = layout::STRIP_PIXELS;
  for (const layout::Picture& picture : pictures) {
    if (picture.component_count == 0) continue; // The host found it damaged.
    widen(chunks, picture.chunk_count);
    widen(table_pairs, picture.pair_count);
    mixes_dc |= picture.period < picture.blocks_in_mcu;
    for (std::size_t index = 0; index < max_planes; ++index) {
      const layout::Target& target = picture.targets[index];
      widen(blocks[index], picture.components[index].window_blocks);
      widen(strips, jpeg::divide_up(target.x % strip + target.width, strip));
      widen(rows, target.height);
    }
    chroma = !chroma || chroma == chroma_variant(picture) ? chroma_variant(picture) : any_chroma;
  }
}

} // namespace mjpegcl::pipeline
