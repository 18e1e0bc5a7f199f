#pragma once

#include "support/encoder.hpp"

namespace mjpegcl::test {

using Block = std::array<int, 64>; ///< Quantised, in zigzag order.

/// What libjpeg-turbo's Huffman decoder finds, in the order of the scan. Blocks that only pad the
/// last MCUs are included.
std::vector<Block> libjpeg_blocks(const Buffer& jpeg);

} // namespace mjpegcl::test
