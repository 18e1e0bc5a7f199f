// Tables with which the CPU turns up to three Huffman symbols into tokens in one look-up.
#pragma once

#include "jpeg/header.hpp"
#include "layout.h"

#include <memory>
#include <vector>

namespace mjpegcl::jpeg {

/// The token of the symbol that `window` begins with. A DC difference gets one too.
constexpr std::uint16_t make_token(std::uint32_t entry, std::uint32_t window) {
  using namespace layout;
  if (symbol_advance(entry) == ADVANCE_END_OF_BLOCK) return END_TOKEN;
  return ((symbol_advance(entry) - 1) << TOKEN_RUN_SHIFT) + symbol_value(entry, window) +
         TOKEN_BIAS;
}

/// A place in a scan and in its tokens. One word, so that a step moves it by one addition and saves
/// it by one store.
struct Mark {
  std::uint64_t word;

  static constexpr Mark of(std::uint64_t position, std::uint64_t token) {
    return {position + (token << 32)};
  }
  [[nodiscard]] std::uint32_t position() const { return word; } ///< In bits.
  [[nodiscard]] std::size_t token() const { return word >> 32; }
  void operator+=(Mark distance) { word += distance.word; }
};

/// The symbols that begin with some bits, up to the end of a block.
struct TokenStep {
  static constexpr int lookup_bits = 11;

  Mark distance{};
  std::array<std::uint16_t, 2> leading{}; ///< The tokens before the last.
  /// The last token is this plus all bits of the step, modulo 2^16. So only its code and its sign
  /// need be among the bits looked up.
  std::uint16_t last_base = 0;
  std::uint8_t bits_left = 0;                    ///< Of 64, after the step.
  std::uint8_t advance = layout::ADVANCE_BAD_AC; ///< Left so, it forces a single step.
};

/// Where a decoder is in the MCU: the first of its TokenSteps << 16 | place << 8 | zigzag position.
using State = std::uint32_t;

constexpr unsigned zigzag_of(State state) {
  return state % 256;
}

/// Only up to the period of the frame's tables.
constexpr unsigned place_of(State state) {
  return state / 256 % 256;
}

class TokenTables {
public:
  /// Where a step cannot be taken, and one symbol must be read by itself.
  static constexpr State single_step = ~State{};

  /// Builds the tables, unless the last call's frame had the same.
  void prepare(const Header& header);

  /// In one piece, so that the inner loop spends one register on them.
  struct Lookups {
    /// For each pair: from a block's start, then within one.
    std::array<TokenStep, 2 * max_planes << TokenStep::lookup_bits> steps;
    /// The state after a step, by the low 16 bits of the state before it plus the step's advance.
    std::array<State, max_blocks_in_mcu << 8> transitions;
  };
  [[nodiscard]] const Lookups& lookups() const { return *lookups_; }

  /// The state at `zigzag` in the block at `place`, or from 64 on at the start of the next block.
  [[nodiscard]] State state(unsigned place, unsigned zigzag) const;
  /// The layout.h entry of the one symbol that `window` begins with.
  [[nodiscard]] std::uint32_t symbol(State state, std::uint32_t window) const {
    return symbol(pair_of(place_of(state)), zigzag_of(state) == 0, window);
  }

private:
  [[nodiscard]] unsigned pair_of(unsigned place) const {
    return layout::at_place(pattern_.pairs, place);
  }
  [[nodiscard]] std::uint32_t symbol(std::size_t pair, bool is_dc, std::uint32_t window) const;
  [[nodiscard]] TokenStep make_step(std::size_t pair, bool starts_block,
                                    std::uint32_t window) const;

  std::vector<std::uint8_t> source_; ///< The specs that the tables were built from.
  McuPattern pattern_;
  unsigned step_bits_ = 0;             ///< How many of the bits looked up the steps were made from.
  std::vector<std::uint32_t> symbols_; ///< As build_tables() makes them.
  std::unique_ptr<Lookups> lookups_;
};

} // namespace mjpegcl::jpeg
