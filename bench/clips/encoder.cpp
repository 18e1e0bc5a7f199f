#include "clips/encoder.hpp"

#include <cstdio>
#include <cstdlib>

#include <jpeglib.h>

namespace mjpegcl::bench {

std::vector<std::uint8_t> encode(const Picture& picture, const Encoding& encoding) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct encoder{};
  encoder.err = jpeg_std_error(&errors);
  jpeg_create_compress(&encoder);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&encoder, &bytes, &size);

  encoder.image_width = picture.width;
  encoder.image_height = picture.height;
  encoder.input_components = Picture::channels;
  encoder.in_color_space = JCS_RGB;
  jpeg_set_defaults(&encoder);
  encoder.comp_info[0].h_samp_factor = encoding.luma.horizontal;
  encoder.comp_info[0].v_samp_factor = encoding.luma.vertical;
  if (encoding.gray) jpeg_set_colorspace(&encoder, JCS_GRAYSCALE);
  jpeg_set_quality(&encoder, encoding.quality, TRUE);
  encoder.restart_interval = encoding.restart_interval;
  for (int slot = 0; slot < 2 && !encoding.huffman_tables; ++slot)
    encoder.dc_huff_tbl_ptrs[slot]->sent_table = encoder.ac_huff_tbl_ptrs[slot]->sent_table = TRUE;

  jpeg_start_compress(&encoder, FALSE);
  for (int y = 0; y < picture.height; ++y) {
    auto* row = const_cast<JSAMPROW>(picture.row(y));
    jpeg_write_scanlines(&encoder, &row, 1);
  }
  jpeg_finish_compress(&encoder);
  jpeg_destroy_compress(&encoder);

  std::vector<std::uint8_t> jpeg(bytes, bytes + size);
  std::free(bytes);
  return jpeg;
}

} // namespace mjpegcl::bench
