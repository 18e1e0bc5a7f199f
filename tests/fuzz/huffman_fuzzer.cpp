// The host's Huffman decoder stays inside the room that it asks for, and so would the kernel that
// reads its tokens. What it finds whole, libjpeg-turbo decodes too.
#include "jpeg/host_huffman.hpp"
#include "jpeg/unstuff.hpp"

#include <mjpegcl/reference.hpp>

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace mjpegcl;
  constexpr Limits limits{.max_width = 1024, .max_height = 1024};
  jpeg::Header header;
  try {
    header = jpeg::parse_header({data, size}, limits);
  } catch (const Error&) {
    return 0;
  }
  static jpeg::HostHuffman huffman;
  if (!header.libjpeg_reason.empty() || huffman.unstuff(header) != jpeg::Damage::none) return 0;

  std::vector<std::uint8_t> words(unstuffed_capacity(header));
  std::vector<layout::Interval> intervals(header.interval_count());
  if (unstuff(header, jpeg::ScanFor::kernels, words.data(), intervals.data()).damage !=
      jpeg::Damage::none) {
    std::abort();
  }

  std::vector<layout::BlockEntry> entries(header.block_count());
  std::vector<std::uint16_t> tokens(token_capacity(header));
  if (huffman.unpack(header, entries.data(), tokens.data()) != jpeg::Damage::none) return 0;
  for (const layout::BlockEntry& entry : entries) {
    std::size_t zigzag = 0;
    for (std::size_t at = entry.offset; zigzag < 63 && tokens.at(at) != layout::END_TOKEN; ++at) {
      zigzag += 1 + (tokens[at] >> layout::TOKEN_RUN_SHIFT);
    }
    if (zigzag > 63) std::abort();
  }
  const Frame frame = ReferenceDecoder{{.scale = 8}}.decode({.data = {data, size}});
  if (frame.status == Status::failed) std::abort();
  return 0;
}
