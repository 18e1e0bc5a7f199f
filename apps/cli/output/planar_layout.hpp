// Converts frames that differ in sampling, range or colour space to one layout, for a single
// output.
#pragma once

#include <mjpegcl/frame.hpp>

#include <vector>

namespace mjpegcl::cli {

/// How the planes of a grey or YUV picture are coded.
struct PlanarLayout {
  std::vector<Subsampling> planes{};
  bool is_rgb = false; ///< The planes are R, G and B.
  Range range = Range::full;

  bool operator==(const PlanarLayout&) const = default;
};

/// Packed RGB has one plane at full range, and so is the same for every frame.
PlanarLayout layout_of(const Frame& frame);

/// "4:2:2", "4:4:4 RGB", "grey", or else each plane's subsampling: "1x1,3x1,3x1".
std::string describe_sampling(const PlanarLayout& layout);

/// The frame's planes in another layout, one after another. Samples are repeated where a plane
/// grows, and averaged where it shrinks.
std::vector<std::uint8_t> convert(const Frame& frame, const PlanarLayout& target);

} // namespace mjpegcl::cli
