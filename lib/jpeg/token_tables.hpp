// Tables with which the host turns up to three AC symbols into tokens in one step.
#pragma once

#include "jpeg/header.hpp"
#include "layout.h"

#include <vector>

namespace mjpegcl::jpeg {

/// The token of an AC symbol that is not an end of block.
constexpr std::uint16_t make_token(std::uint32_t advance, int value) {
  return ((advance - 1) << layout::TOKEN_RUN_SHIFT) + value + layout::TOKEN_BIAS;
}

/// The symbols that begin with some bits.
struct TokenStep {
  static constexpr int lookup_bits = 11;
  static constexpr int count_shift = 6;

  std::array<std::uint16_t, 2> leading{}; ///< The tokens before the last.
  /// The last token is this plus all bits of the step, modulo 2^16. So only its code and its sign
  /// need be among the bits looked up.
  std::uint16_t last_base = 0;
  std::uint8_t length_and_count = 0;             ///< Its bits, and above count_shift its tokens.
  std::uint8_t advance = layout::ADVANCE_BAD_AC; ///< Left so, it forces a single step.
};

class TokenTables {
public:
  /// Builds the tables, unless these are the pairs of the last call.
  void prepare(std::span<const TablePair> pairs);

  /// As build_tables() makes them.
  [[nodiscard]] const std::uint32_t* symbols() const { return symbols_.data(); }
  [[nodiscard]] const TokenStep* steps(std::size_t pair) const {
    return &steps_[pair << TokenStep::lookup_bits];
  }

private:
  std::vector<std::uint8_t> source_; ///< The specs that the tables were built from.
  std::vector<std::uint32_t> symbols_;
  std::vector<TokenStep> steps_;
};

} // namespace mjpegcl::jpeg
