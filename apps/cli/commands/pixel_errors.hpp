#pragma once

#include "commands/commands.hpp"

namespace mjpegcl::cli {

/// How one frame differs from libjpeg-turbo's.
struct PixelErrors {
  std::optional<Difference> first{}; ///< Unset if they are identical.
  int largest = 0;
  std::uint64_t sum_of_squares = 0;
  std::uint64_t samples = 0;
};

PixelErrors measure_errors(const Frame& ours, const Frame& theirs, const Origin& origin);

} // namespace mjpegcl::cli
