#pragma once

#include <mjpegcl/frame.hpp>

#include <vector>

namespace mjpegcl::cli {

/// The PNG file of a frame in host memory that is grey, or RGB in any packed format.
std::vector<std::uint8_t> encode_png(const Frame& frame);

} // namespace mjpegcl::cli
