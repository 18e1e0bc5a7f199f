// What kernels/resize.cl does, on the CPU.
#pragma once

#include "picture/frame_plan.hpp"

namespace mjpegcl::fallback {

/// Rows of memory to be read.
struct SourceRows {
  const std::uint8_t* first = nullptr;
  std::size_t pitch = 0;

  [[nodiscard]] const std::uint8_t* operator[](int row) const {
    return first + static_cast<std::size_t>(row) * pitch;
  }
};

/// Writes the step's part of `output`. `source` begins at the corner of the step's rectangle.
void resize(const picture::Resize& step, SourceRows source, picture::TapsCache& taps,
            const Output& request, const Frame& output);

} // namespace mjpegcl::fallback
