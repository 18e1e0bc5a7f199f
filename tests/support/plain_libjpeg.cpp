#include "support/plain_libjpeg.hpp"

#include <csetjmp>
#include <cstdio>

#include <jpeglib.h>

namespace mjpegcl::test {
namespace {

/// libjpeg-turbo leaves it by longjmp, so it holds nothing that has a destructor.
bool decode(jpeg_decompress_struct& info, Bytes jpeg, int scale, Buffer& pixels) {
  std::jmp_buf escape;
  info.client_data = &escape;
  info.err->error_exit = [](j_common_ptr common) {
    std::longjmp(*static_cast<std::jmp_buf*>(common->client_data), 1);
  };
  if (setjmp(escape) != 0) return false;
  jpeg_mem_src(&info, jpeg.data(), jpeg.size());
  jpeg_read_header(&info, TRUE);
  info.out_color_space = JCS_RGB;
  info.scale_denom = scale;
  jpeg_start_decompress(&info);
  const std::size_t row_bytes = std::size_t{3} * info.output_width;
  pixels.resize(row_bytes * info.output_height);
  while (info.output_scanline < info.output_height) {
    JSAMPROW row = &pixels[info.output_scanline * row_bytes];
    jpeg_read_scanlines(&info, &row, 1);
  }
  return true;
}

} // namespace

std::optional<Buffer> plain_libjpeg_pixels(Bytes jpeg, int scale) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct info{};
  info.err = jpeg_std_error(&errors);
  errors.output_message = [](j_common_ptr) {};
  jpeg_create_decompress(&info);
  Buffer pixels;
  const bool is_decoded = decode(info, jpeg, scale, pixels);
  jpeg_destroy_decompress(&info);
  return is_decoded ? std::optional{pixels} : std::nullopt;
}

} // namespace mjpegcl::test
