// The inner loop of CPU Huffman decoding. In one stream of codes, each table look-up must wait for
// the one before it. So a scan is cut into chunks, and one thread interleaves the reading of three.
// The reader of one chunk is called a strand.
#pragma once

#include "jpeg/token_tables.hpp"

namespace mjpegcl::jpeg {

/// Reads the blocks that begin in one chunk of a scan.
class Strand {
public:
  static constexpr std::uint32_t max_bits = 1U << 16;

  /// Prepares to read the bits from `position` to `end`. A block begins at `position`, and `place`
  /// is its index in the MCU.
  void start(const TokenTables& tables, std::uint32_t position, unsigned place, std::uint32_t end);
  /// Reads the rest of this chunk alone, with no interleaving.
  void finish(const TokenTables& tables, const std::uint8_t* scan);

  /// Where each block begins, and the block after them.
  [[nodiscard]] std::span<const Mark> marks() const {
    return {marks_.data(), registers_.block + 1};
  }
  [[nodiscard]] const std::uint16_t* tokens() const { return tokens_.data(); }
  [[nodiscard]] std::uint32_t position() const { return registers_.at.position(); }
  [[nodiscard]] unsigned place() const { return place_of(registers_.state); }
  /// How many blocks come before the first with a bad code.
  [[nodiscard]] std::size_t good_blocks() const { return good_blocks_; }

  static constexpr std::size_t abreast = 3;
  /// Reads the chunks of all `strands` to their ends, interleaved.
  static void finish(std::span<Strand, abreast> strands, const TokenTables& tables,
                     const std::uint8_t* scan);

private:
  /// The state that changes at each step. The loop works on a local copy, which stays in registers.
  struct Registers {
    Mark at;
    State state;
    std::size_t block;
  };
  struct ScanInput;

  void step(Registers& registers, std::uint64_t& window, const ScanInput& input);
  void single_step(const ScanInput& input);

  Registers registers_{};
  std::uint32_t end_ = 0;
  std::size_t good_blocks_ = 0;
  // A symbol has at least one bit, and a block two. The last block may run past the end, and its
  // tokens may be read a few too far. The arrays are members, so that all strands are reached from
  // one register, and only their used part is ever touched.
  std::array<std::uint16_t, max_bits + 2 * layout::BLOCK_COEFFICIENTS> tokens_;
  std::array<Mark, max_bits / 2 + 2> marks_;
};

} // namespace mjpegcl::jpeg
