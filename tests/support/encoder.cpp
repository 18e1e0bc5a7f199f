#include "support/encoder.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string_view>
#include <utility>

#include <jpeglib.h>

namespace mjpegcl::test {
namespace {

int sample(const Recipe& recipe, int x, int y, int channel, std::minstd_rand& random) {
  const int phase = static_cast<int>(recipe.seed % 97) * 13 + channel * 41;
  switch (recipe.content) {
  case Content::noise: return static_cast<int>(random() >> 8U) % 256;
  case Content::flat: return phase % 256;
  case Content::stripes: return (x + channel) % 4 < 2 ? 40 : 220;
  case Content::slide: return y % 96 < 12 && x % 400 < 150 && (x * 7 + y * 3) % 11 < 4 ? 0 : 255;
  case Content::letterbox:
    if (y < recipe.height / 4 || y >= recipe.height * 3 / 4) return 0;
    break;
  case Content::photo: break;
  }
  const double wave = 70 * std::sin((x + phase) / 23.0) * std::cos((y - phase) / 17.0);
  const int edge = ((x + phase) / 29 + y / 19) % 3 == 0 ? 70 : -20;
  return std::clamp(118 + static_cast<int>(wave) + edge + static_cast<int>(random() % 20), 0, 255);
}

/// Keeps the table's symbols, and deals them out over the lengths from 11 to 16.
void lengthen_codes(JHUFF_TBL& table) {
  int symbols = 0;
  for (auto& count : table.bits) symbols += std::exchange(count, 0);
  for (int symbol = 0; symbol < symbols; ++symbol) ++table.bits[11 + symbol % 6];
}

void choose_tables(jpeg_compress_struct& encoder, Tables tables) {
  encoder.optimize_coding = static_cast<boolean>(tables == Tables::optimized);
  for (int slot = 0; slot < 2; ++slot) {
    for (JHUFF_TBL* table : {encoder.dc_huff_tbl_ptrs[slot], encoder.ac_huff_tbl_ptrs[slot]}) {
      if (tables == Tables::long_codes) lengthen_codes(*table);
      table->sent_table = static_cast<boolean>(tables == Tables::omitted);
    }
  }
  for (int index = 0; tables == Tables::shared && index < encoder.num_components; ++index) {
    encoder.comp_info[index].dc_tbl_no = encoder.comp_info[index].ac_tbl_no = 0;
  }
}

} // namespace

Buffer encode(const Recipe& recipe) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct encoder{};
  encoder.err = jpeg_std_error(&errors);
  errors.output_message = [](j_common_ptr) {};
  jpeg_create_compress(&encoder);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&encoder, &bytes, &size);

  encoder.image_width = recipe.width;
  encoder.image_height = recipe.height;
  const int channels = recipe.inks == Inks::none ? 3 : 4;
  encoder.input_components = channels;
  encoder.in_color_space = recipe.inks == Inks::none ? JCS_RGB : JCS_CMYK;
  jpeg_set_defaults(&encoder);
  jpeg_set_colorspace(&encoder, recipe.inks == Inks::cmyk                ? JCS_CMYK
                                : recipe.inks == Inks::ycck              ? JCS_YCCK
                                : recipe.color_space == ColorSpace::gray ? JCS_GRAYSCALE
                                : recipe.color_space == ColorSpace::rgb  ? JCS_RGB
                                                                         : JCS_YCbCr);
  jpeg_set_quality(&encoder, recipe.quality, FALSE);
  for (int index = 0; index < encoder.num_components; ++index) {
    encoder.comp_info[index].h_samp_factor = recipe.sampling.at(index % 3).horizontal;
    encoder.comp_info[index].v_samp_factor = recipe.sampling.at(index % 3).vertical;
  }
  encoder.restart_interval = recipe.restart_interval;
  encoder.arith_code = static_cast<boolean>(recipe.arithmetic);
  if (recipe.progressive) jpeg_simple_progression(&encoder);
  std::array<jpeg_scan_info, 4> scans{};
  if (recipe.scan_for_each_component) {
    for (int index = 0; index < encoder.num_components; ++index)
      scans.at(index) = {1, {index}, 0, DCTSIZE2 - 1, 0, 0};
    encoder.scan_info = scans.data();
    encoder.num_scans = encoder.num_components;
  }
  choose_tables(encoder, recipe.tables);

  jpeg_start_compress(&encoder, FALSE);
  if (recipe.limited_range) {
    constexpr std::string_view comment = "CS=ITU601";
    jpeg_write_marker(&encoder, JPEG_COM, reinterpret_cast<const JOCTET*>(comment.data()),
                      comment.size() + 1);
  }
  std::minstd_rand random{recipe.seed};
  Buffer row(static_cast<std::size_t>(recipe.width) * channels);
  for (int y = 0; y < recipe.height; ++y) {
    for (int at = 0; at < recipe.width * channels; ++at)
      row[at] = sample(recipe, at / channels, y, at % channels, random);
    JSAMPROW rows = row.data();
    jpeg_write_scanlines(&encoder, &rows, 1);
  }
  jpeg_finish_compress(&encoder);
  jpeg_destroy_compress(&encoder);

  Buffer jpeg(bytes, bytes + size);
  std::free(bytes);
  return jpeg;
}

} // namespace mjpegcl::test
