// The host's inner loop. One stream of Huffman codes is bound by latency, each look-up waiting for
// the last. So a scan is cut into pieces, and a thread reads several at once with no branch.
#pragma once

#include "jpeg/token_tables.hpp"

#include <memory>

namespace mjpegcl::jpeg {

/// Where a block begins.
struct Mark {
  const std::uint16_t* token;
  std::uint32_t position; ///< In bits of the scan.
};

/// Reads the blocks that begin in one piece of a scan.
class Strand {
public:
  static constexpr std::uint32_t max_bits = 1U << 16;

  /// Forgets all, and is to read from `position`, where a block at `place` begins, up to `end`.
  void start(const TokenTables& tables, std::uint32_t position, unsigned place, std::uint32_t end);
  /// Reads on to the end by itself.
  void finish(const TokenTables& tables, const std::uint8_t* scan);

  /// A mark for each block, and one for the block after them.
  [[nodiscard]] std::span<const Mark> marks() const { return {marks_.get(), cursor_.mark + 1}; }
  [[nodiscard]] std::uint32_t position() const { return cursor_.position; }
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
    std::uint32_t position = 0;
    State state = 0;
    std::uint16_t* token = nullptr;
    Mark* mark = nullptr;
  };
  struct Source;

  void step(Cursor& cursor, const Source& source);
  void single_step(const TokenTables& tables, std::uint32_t window);

  // A symbol has at least one bit, and a block two. The last block may run past the end.
  std::unique_ptr<std::uint16_t[]> tokens_ =
      std::make_unique_for_overwrite<std::uint16_t[]>(max_bits + 2 * layout::BLOCK_COEFFICIENTS);
  std::unique_ptr<Mark[]> marks_ = std::make_unique_for_overwrite<Mark[]>(max_bits / 2 + 2);
  Cursor cursor_;
  std::uint32_t end_ = 0;
  std::size_t good_blocks_ = 0;
};

} // namespace mjpegcl::jpeg
