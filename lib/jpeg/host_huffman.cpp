#include "jpeg/host_huffman.hpp"

#include "jpeg/huffman_tables.hpp"
#include "jpeg/unstuff.hpp"

namespace mjpegcl::jpeg {

using namespace layout;

std::size_t token_capacity(const Header& header) {
  // Besides its DC and its end, a block's tokens take a code and a bit of value, or cover 16
  // coefficients.
  int shortest = MAX_CODE_BITS;
  for (const TablePair& pair : header.pairs())
    shortest = std::min(shortest, shortest_code(pair.ac));
  const std::size_t blocks = header.block_count();
  const std::size_t by_bits = (header.scan.size() * 8 + blocks * 4) / (shortest + 1) + blocks;
  return std::min(by_bits, blocks * BLOCK_COEFFICIENTS);
}

Damage HostHuffman::unstuff(const Header& header) {
  reader_.reset();
  if (!could_be_whole(header)) return Damage::ends_early;
  scan_.resize(std::max(scan_.size(), unstuffed_capacity(header)));
  intervals_.resize(header.interval_count());
  return jpeg::unstuff(header, ScanFor::host, scan_.data(), intervals_.data()).damage;
}

ScanReader& HostHuffman::read(const Header& header) {
  if (!reader_) tables_.prepare(header);
  if (!strands_) strands_ = std::make_unique_for_overwrite<Strand[]>(Strand::abreast);
  return reader_.emplace(header, scan_.data(), intervals_, tables_,
                         ScanReader::Strands{strands_.get(), Strand::abreast});
}

Damage HostHuffman::unpack(const Header& header, BlockEntry* entries, std::uint16_t* tokens) {
  ScanReader& reader = read(header);
  DcPredictor predictor{header.pattern()};
  uint token_count = 0;
  while (const std::optional<ChunkBlocks> chunk = reader.next()) {
    if (chunk->starts_interval) predictor.start_interval();
    const std::uint16_t* const own_tokens = chunk->tokens;
    for (const Mark mark : chunk->marks.first(chunk->count())) {
      const uint first_ac = token_count + static_cast<uint>(mark.token()) + 1;
      *entries++ = {first_ac, predictor.next(own_tokens[mark.token()])};
    }
    std::copy_n(own_tokens, chunk->marks.back().token(), tokens + token_count);
    token_count += chunk->marks.back().token();
  }
  return reader.finish();
}

Damage HostHuffman::judge(const Header& header) {
  return (reader_ ? *reader_ : read(header)).finish();
}

} // namespace mjpegcl::jpeg
