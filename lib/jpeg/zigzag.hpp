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

} // namespace mjpegcl::jpeg
