#include "kernel_routes/picture_grid.hpp"

#include "jpeg/header.hpp"

namespace mjpegcl::kernel_routes {

PictureGrid::PictureGrid(std::span<const layout::Picture> pictures) {
  const auto widen = [](std::size_t& width, std::size_t needed) {
    width = std::max(width, needed);
  };
  for (const layout::Picture& picture : pictures) {
    has_work |= picture.component_count > 0;
    widen(chunks, picture.chunk_count);
    widen(table_pairs, picture.pair_count);
    mixes_dc |= picture.chunk_count > 0 && picture.period < picture.blocks_in_mcu;
    widen(luma_blocks, picture.components[0].window_blocks);
    for (std::size_t index = picture.first_component; index < picture.component_count; ++index) {
      widen(idct_blocks[index], picture.components[index].window_blocks);
      is_scaled |= picture.components[index].block_size < jpeg::block_side;
    }
  }
}

} // namespace mjpegcl::kernel_routes
