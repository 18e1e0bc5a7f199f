#include "support/coefficients.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>

#include <jpeglib.h>

namespace mjpegcl::test {

std::vector<Block> libjpeg_blocks(const Buffer& jpeg) {
  Block zigzag{};
  std::iota(zigzag.begin(), zigzag.end(), 0);
  std::ranges::sort(zigzag, {}, [](int at) {
    const int diagonal = at / 8 + at % 8;
    return std::pair{diagonal, diagonal % 2 == 1 ? at : -at};
  });

  jpeg_error_mgr errors{};
  jpeg_decompress_struct info{};
  info.err = jpeg_std_error(&errors);
  jpeg_create_decompress(&info);
  jpeg_mem_src(&info, jpeg.data(), jpeg.size());
  jpeg_read_header(&info, TRUE);
  jvirt_barray_ptr* planes = jpeg_read_coefficients(&info);

  std::vector<Block> blocks;
  for (unsigned mcu = 0; mcu < info.MCUs_per_row * info.MCU_rows_in_scan; ++mcu) {
    for (int index = 0; index < info.num_components; ++index) {
      const int across = info.comp_info[index].MCU_width;
      const int down = info.comp_info[index].MCU_height;
      for (int place = 0; place < across * down; ++place) {
        JBLOCKROW row = *info.mem->access_virt_barray(
            reinterpret_cast<j_common_ptr>(&info), planes[index],
            mcu / info.MCUs_per_row * down + place / across, 1, FALSE);
        const JBLOCK& block = row[mcu % info.MCUs_per_row * across + place % across];
        std::ranges::transform(zigzag, blocks.emplace_back().begin(),
                               [&](int at) { return block[at]; });
      }
    }
  }
  jpeg_destroy_decompress(&info);
  return blocks;
}

} // namespace mjpegcl::test
