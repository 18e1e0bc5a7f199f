// The arithmetic of a resize on the CPU, in the widest vectors that the CPU has.
#pragma once

#include "picture/taps.hpp"

namespace mjpegcl::fallback {

/// Rows of memory to be read.
struct SourceRows {
  const std::uint8_t* first = nullptr;
  std::size_t pitch = 0;

  [[nodiscard]] const std::uint8_t* operator[](int row) const {
    return first + static_cast<std::size_t>(row) * pitch;
  }
};

/// Writes row `y` of a vertical resize: the weighted sum of the source rows that are its taps.
void blend_rows(SourceRows source, const picture::Taps& taps, int y, std::span<std::uint8_t> out);

} // namespace mjpegcl::fallback
