#include "picture/sample_table.hpp"

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl_half.h>

#include <bit>

namespace mjpegcl::picture {

SampleTable make_sample_table(const Output& output) {
  SampleTable table{};
  for (std::size_t channel = 0; channel < table.size(); ++channel) {
    const bool is_alpha = channel == layout::ALPHA_CHANNEL;
    const float mean = is_alpha ? 0 : output.mean[channel];
    const float deviation = is_alpha ? 1 : output.deviation[channel];
    for (std::uint32_t byte = 0; byte < layout::BYTE_VALUES; ++byte) {
      const float sample = (static_cast<float>(byte) / 255 - mean) / deviation;
      std::uint32_t& bits = table[channel][byte];
      switch (output.sample_type) {
      case SampleType::uint8: bits = byte; break;
      case SampleType::float16: bits = cl_half_from_float(sample, CL_HALF_RTE); break;
      case SampleType::float32: bits = std::bit_cast<std::uint32_t>(sample); break;
      }
    }
  }
  return table;
}

} // namespace mjpegcl::picture
