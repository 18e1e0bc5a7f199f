#pragma once

#include <mjpegcl/frame.hpp>

#include <optional>

namespace mjpegcl::compare {

/// One sample that differs.
struct SampleDifference {
  std::size_t plane = 0;
  int x = 0; ///< In pixels.
  int y = 0;
  int ours = 0;
  int theirs = 0;
};

/// How far the bytes of one picture, or of several, are from those of others.
struct PixelDifference {
  std::optional<SampleDifference> first{}; ///< Unset if they are identical.
  int largest = 0;
  std::uint64_t sum_of_squares = 0;
  std::uint64_t samples = 0;

  PixelDifference& operator+=(const PixelDifference& more);
  /// The peak signal-to-noise ratio in dB. It is infinite if they are identical.
  [[nodiscard]] double psnr() const;
};

/// For frames in host memory. Nothing unless their planes have the same sizes.
std::optional<PixelDifference> pixel_difference(const Frame& ours, const Frame& theirs);

} // namespace mjpegcl::compare
