#include "fallback/idct_probe.hpp"

#include "fallback/libjpeg.hpp"

#include <vector>

namespace mjpegcl::fallback {
namespace {

/// Decodes one flat block that is far too bright. SIMD code makes it white, and C code black.
[[maybe_unused]] bool saturates() {
  constexpr std::uint8_t quantizer = 255;
  std::vector<std::uint8_t> bytes{0xFF, 0xD8, 0xFF, 0xDB, 0, 67, 0}; // SOI, DQT
  bytes.resize(bytes.size() + 64, quantizer);
  for (const std::uint8_t byte : std::initializer_list<std::uint8_t>{
           0xFF, 0xC0, 0,    11,  8, 0, 8, 0, 8,  1, 1, 0x11, 0, // SOF0: 8x8, one component
           0xFF, 0xDA, 0,    8,   1, 1, 0, 0, 63, 0,             // SOS, with the standard tables
           0xD4, 0xAF, 0xFF, 0xD9}) {                            // A DC of 20, an end of block, EOI
    bytes.push_back(byte);
  }
  const Limits limits;
  const jpeg::Header header = jpeg::parse_header(bytes, limits);
  std::array<std::uint8_t, jpeg::block_side> row{};
  Libjpeg{{header, limits}, 1}.read_pixels(Pixels::gray, {0, 0, jpeg::block_side, 1},
                                           {row.data(), 0});
  return row[0] != 0;
}

} // namespace

bool has_x86_simd_idct() {
#ifdef __x86_64__
  static const bool answer = saturates();
  return answer;
#else
  return false;
#endif
}

} // namespace mjpegcl::fallback
