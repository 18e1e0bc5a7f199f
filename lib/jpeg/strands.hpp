// The host's inner loop. One stream of Huffman codes is bound by latency, each look-up waiting for
// the last. So a scan is cut into pieces, and a thread reads several at once with no branch.
#pragma once

#include "jpeg/token_tables.hpp"

namespace mjpegcl::jpeg {

/// Reads the blocks that begin in one piece of a scan.
class Strand {
public:
  static constexpr std::uint32_t max_bits = 1U << 16;

  /// Forgets all, and is to read from `position`, where a block at `place` begins, up to `end`.
  void start(const TokenTables& tables, std::uint32_t position, unsigned place, std::uint32_t end);
  /// Reads on to the end by itself.
  void finish(const TokenTables& tables, const std::uint8_t* scan);

  /// Where each block begins, and the block after them.
  [[nodiscard]] std::span<const Mark> marks() const { return {marks_.data(), cursor_.block + 1}; }
  [[nodiscard]] const std::uint16_t* tokens() const { return tokens_.data(); }
  [[nodiscard]] std::uint32_t position() const { return cursor_.at.position(); }
  [[nodiscard]] unsigned place() const { return place_of(cursor_.state); }
  /// How many blocks come before the first with a bad code.
  [[nodiscard]] std::size_t good_blocks() const { return good_blocks_; }

  static constexpr std::size_t abreast = 3;
  /// Reads them all to their ends.
  static void finish(std::span<Strand, abreast> strands, const TokenTables& tables,
                     const std::uint8_t* scan);

private:
  /// What changes at each step, apart so that it can live in registers.
  struct Cursor {
    Mark at;
    State state;
    std::size_t block;
  };
  struct Source;

  void step(Cursor& cursor, std::uint64_t& window, const Source& source);
  void single_step(const Source& source);

  Cursor cursor_{};
  std::uint32_t end_ = 0;
  std::size_t good_blocks_ = 0;
  // A symbol has at least one bit, and a block two. The last block may run past the end, and its
  // tokens may be read a few too far. The arrays are members, so that all strands are reached from
  // one register, and only their used part is ever touched.
  std::array<std::uint16_t, max_bits + 2 * layout::BLOCK_COEFFICIENTS> tokens_;
  std::array<Mark, max_bits / 2 + 2> marks_;
};

} // namespace mjpegcl::jpeg
