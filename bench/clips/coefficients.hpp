#pragma once

#include <mjpegcl/frame.hpp>

#include <vector>

namespace mjpegcl::bench {

/// A frame after Huffman decoding: where the ladder starts.
struct Coefficients {
  static constexpr int block_side = 8;
  static constexpr std::size_t block_size = 64;

  struct Component {
    std::size_t first_block = 0;
    std::size_t columns = 0; ///< Of blocks.
  };

  [[nodiscard]] std::size_t block_count() const { return blocks.size() / block_size; }

  std::array<Component, max_planes> components{};
  /// Quantised and in zigzag order; component by component, and row by row.
  std::vector<std::int16_t> blocks;
  /// 64 for each component, as layout::Component::dequantizers has them.
  std::array<std::uint32_t, max_planes * block_size> dequantizers{};
};

/// Throws if libjpeg-turbo cannot read the frame.
Coefficients read_coefficients(Bytes jpeg);

} // namespace mjpegcl::bench
