// Huffman decoding on the CPU (T.81 F.2.2), to the packed blocks that layout.h describes.
#pragma once

#include "jpeg/damage.hpp"
#include "jpeg/packed_blocks.hpp"
#include "jpeg/strands.hpp"

namespace mjpegcl::jpeg {

/// The most tokens that HostHuffman::unpack() can write for this frame.
std::size_t token_capacity(const Header& header);

/// For frames with one sequential Huffman scan. It keeps its tables and buffers from frame to
/// frame, so have one for each thread.
class HostHuffman {
public:
  /// The first step: copies the scan to a buffer of the decoder's.
  Damage unstuff(const Header& header);
  /// The second, if the first found no damage: writes an entry for each block, and their tokens.
  Damage unpack(const Header& header, layout::BlockEntry* entries, std::uint16_t* tokens);

  /// Both steps, into buffers of the decoder's.
  Damage decode(const Header& header);
  /// What the latest decode() has left, if it found no damage.
  [[nodiscard]] PackedBlocks blocks() const { return {entries_.data(), tokens_.get()}; }

private:
  TokenTables tables_;
  std::unique_ptr<Strand[]> strands_;
  std::vector<std::uint8_t> scan_;
  std::vector<layout::Interval> intervals_;
  std::vector<layout::BlockEntry> entries_;
  std::unique_ptr<std::uint16_t[]> tokens_; ///< Not a vector, since most of it is never touched.
  std::size_t token_room_ = 0;
};

} // namespace mjpegcl::jpeg
