// The blocks of a scan as the host's Huffman decoder leaves them. layout.h describes the tokens.
#pragma once

#include "layout.h"

#include <array>
#include <cstdint>

namespace mjpegcl::jpeg {

/// T.81 figure A.6: where each coefficient of the zigzag order lies, as row * 8 + column.
inline constexpr auto zigzag_order = [] {
  std::array<std::uint8_t, layout::BLOCK_COEFFICIENTS> order{};
  auto* next = order.begin();
  for (int diagonal = 0; diagonal < 15; ++diagonal) {
    for (int step = 0; step <= diagonal; ++step) {
      const int row = diagonal % 2 == 1 ? step : diagonal - step;
      const int column = diagonal - row;
      if (row < 8 && column < 8) *next++ = row * 8 + column;
    }
  }
  return order;
}();

/// Points into the memory of whoever unpacked the scan.
struct PackedBlocks {
  const layout::BlockEntry* entries = nullptr; ///< In the order of the scan.
  const std::uint16_t* tokens = nullptr;

  /// Writes a block's quantised coefficients, by rows, to 64 values that are zero so far.
  void scatter(std::size_t block, std::int16_t* coefficients) const {
    using namespace layout;
    coefficients[0] = static_cast<std::int16_t>(entries[block].dc);
    const std::uint16_t* next = tokens + entries[block].offset;
    for (std::size_t zigzag = 0; zigzag < BLOCK_COEFFICIENTS - 1 && *next != END_TOKEN;) {
      const std::size_t token = *next++;
      zigzag += (token >> TOKEN_RUN_SHIFT) + 1;
      coefficients[zigzag_order[zigzag]] =
          static_cast<std::int16_t>(token % (1 << TOKEN_RUN_SHIFT) - TOKEN_BIAS);
    }
  }
};

} // namespace mjpegcl::jpeg
