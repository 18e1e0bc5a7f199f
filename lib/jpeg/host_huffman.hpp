#pragma once

#include "jpeg/scan_reader.hpp"

namespace mjpegcl::jpeg {

/// The most tokens that HostHuffman::unpack() can write for this frame.
std::size_t token_capacity(const Header& header);

/// For frames with one sequential Huffman scan. It keeps its tables and buffers from frame to
/// frame, so have one for each thread.
class HostHuffman {
public:
  /// The first step: copies the scan to a buffer of the decoder's.
  Damage unstuff(const Header& header);
  /// The second, if the first found no damage: starts a pass over the scan, and ends any other.
  ScanReader& read(const Header& header);
  /// A whole pass, which writes an entry for each block, and their tokens.
  Damage unpack(const Header& header, layout::BlockEntry* entries, std::uint16_t* tokens);
  /// What is wrong with the scan that was unstuffed. It goes on with the latest pass, if any.
  Damage judge(const Header& header);

private:
  TokenTables tables_;
  std::unique_ptr<Strand[]> strands_;
  std::vector<std::uint8_t> scan_;
  std::vector<layout::Interval> intervals_;
  std::optional<ScanReader> reader_;
};

} // namespace mjpegcl::jpeg
