#include "clips/coefficients.hpp"

#include "jpeg/zigzag.hpp"

#include <cstdio>

#include <jpeglib.h>

namespace mjpegcl::bench {

Coefficients read_coefficients(Bytes jpeg) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct decoder{};
  decoder.err = jpeg_std_error(&errors);
  errors.error_exit = [](j_common_ptr) { throw std::runtime_error{"the frame cannot be read"}; };
  jpeg_create_decompress(&decoder);
  const std::shared_ptr<void> destroyer{&decoder, jpeg_destroy_decompress};
  jpeg_mem_src(&decoder, jpeg.data(), jpeg.size());
  jpeg_read_header(&decoder, TRUE);
  jvirt_barray_ptr* planes = jpeg_read_coefficients(&decoder);

  Coefficients result;
  auto dequantizer = result.dequantizers.begin();
  for (int index = 0; index < decoder.num_components; ++index) {
    const jpeg_component_info& component = decoder.comp_info[index];
    result.components.at(index) = {result.block_count(), component.width_in_blocks};
    for (const unsigned position : jpeg::zigzag_order)
      *dequantizer++ = position * sizeof(JCOEF) << 16U | component.quant_table->quantval[position];
    for (JDIMENSION row = 0; row < component.height_in_blocks; ++row) {
      const JBLOCK* blocks = *decoder.mem->access_virt_barray(
          reinterpret_cast<j_common_ptr>(&decoder), planes[index], row, 1, FALSE);
      for (const JBLOCK& block : std::span{blocks, component.width_in_blocks})
        for (const unsigned position : jpeg::zigzag_order) result.blocks.push_back(block[position]);
    }
  }
  for (std::size_t index = decoder.num_components; index < max_planes; ++index)
    result.components[index].first_block = result.block_count();
  return result;
}

} // namespace mjpegcl::bench
