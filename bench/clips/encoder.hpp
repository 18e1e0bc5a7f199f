#pragma once

#include "clips/picture.hpp"

#include <mjpegcl/probe.hpp>

namespace mjpegcl::bench {

inline constexpr SamplingFactors yuv420{2, 2};
inline constexpr SamplingFactors yuv422{2, 1};
inline constexpr SamplingFactors yuv444{1, 1};

struct Encoding {
  SamplingFactors luma = yuv422;
  int quality = 85;
  bool gray = false;
  bool huffman_tables = true; ///< Webcams leave out the DHT segments.
  int restart_interval = 0;   ///< In MCUs.
};

/// A baseline JPEG with the standard tables.
std::vector<std::uint8_t> encode(const Picture& picture, const Encoding& encoding);

} // namespace mjpegcl::bench
