#include "jpeg/strands.hpp"

#include <bit>
#include <cstring>

// The loop is mostly shifts by a variable count, each of which is three steps on x86 without BMI2.
// ThreadSanitizer cannot run the code that picks a clone, since that runs before it starts.
#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12 && !defined(__SANITIZE_THREAD__)
#define WITH_BMI2_CLONE [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define WITH_BMI2_CLONE
#endif

namespace mjpegcl::jpeg {

static_assert(std::endian::native == std::endian::little);

struct Strand::Source {
  const TokenTables& tables;
  const std::uint8_t* scan;
  const TokenTables::Lookups& lookups = tables.lookups();

  /// At least 57 bits, at the top.
  [[nodiscard]] std::uint64_t window(std::uint32_t position) const {
    std::uint64_t word = 0;
    std::memcpy(&word, scan + position / 8, sizeof word);
    return __builtin_bswap64(word) << position % 8;
  }
};

void Strand::start(const TokenTables& tables, std::uint32_t position, unsigned place,
                   std::uint32_t end) {
  cursor_ = {Mark::of(position, 0), tables.state(place, 0), 0};
  marks_[0] = cursor_.at;
  end_ = end;
  good_blocks_ = SIZE_MAX;
}

/// For long and bad codes, and a block's last coefficient.
[[gnu::noinline]] void Strand::single_step(const Source& source) {
  const std::uint32_t window = source.window(position()) >> 32;
  const std::uint32_t entry = source.tables.symbol(cursor_.state, window);
  const unsigned zigzag = zigzag_of(cursor_.state) + layout::symbol_advance(entry);
  if (layout::ended_badly(zigzag)) good_blocks_ = std::min(good_blocks_, cursor_.block);
  tokens_[cursor_.at.token()] = make_token(entry, window);
  cursor_.at += Mark::of(layout::symbol_length(entry), 1);
  cursor_.state = source.tables.state(place(), zigzag);
}

[[gnu::always_inline]] inline void Strand::step(Cursor& cursor, std::uint64_t& window,
                                                const Source& source) {
  const TokenStep& found =
      source.lookups.steps[(cursor.state >> 16) + (window >> (64 - TokenStep::lookup_bits))];
  const State next = source.lookups.transitions[cursor.state % 65536 + found.advance];

  if (next != TokenTables::single_step) [[likely]] {
    const Mark distance = found.distance;
    const std::uint16_t last = found.last_base + (window >> found.bits_left);
    std::memcpy(&tokens_[cursor.at.token()], found.leading.data(), sizeof found.leading);
    cursor.at += distance;
    tokens_[cursor.at.token() - 1] = last;
    cursor.state = next;
    window <<= distance.word % 64;
  } else {
    cursor_ = cursor;
    single_step(source);
    cursor = cursor_;
    window = source.window(position());
  }
  // The next block's mark is written at every step, and kept when this one ends.
  marks_[cursor.block + 1] = cursor.at;
  cursor.block += zigzag_of(cursor.state) == 0 ? 1 : 0;
}

WITH_BMI2_CLONE void Strand::finish(const TokenTables& tables, const std::uint8_t* scan) {
  const Source source{tables, scan};
  Cursor cursor = cursor_;
  while (cursor.at.position() < end_ || zigzag_of(cursor.state) != 0) {
    std::uint64_t window = source.window(cursor.at.position());
    step(cursor, window, source);
  }
  cursor_ = cursor;
}

WITH_BMI2_CLONE void Strand::finish(std::span<Strand, abreast> strands, const TokenTables& tables,
                                    const std::uint8_t* scan) {
  const Source source{tables, scan};
  // A window has the bits for two steps, both of which must begin before the end.
  constexpr std::uint32_t longest_step = 32;
  Cursor first = strands[0].cursor_;
  Cursor second = strands[1].cursor_;
  Cursor third = strands[2].cursor_;
  while (first.at.position() + longest_step < strands[0].end_ &&
         second.at.position() + longest_step < strands[1].end_ &&
         third.at.position() + longest_step < strands[2].end_) {
    std::uint64_t first_window = source.window(first.at.position());
    std::uint64_t second_window = source.window(second.at.position());
    std::uint64_t third_window = source.window(third.at.position());
#pragma GCC unroll 2
    for (int steps = 0; steps < 2; ++steps) {
      strands[0].step(first, first_window, source);
      strands[1].step(second, second_window, source);
      strands[2].step(third, third_window, source);
    }
  }
  strands[0].cursor_ = first;
  strands[1].cursor_ = second;
  strands[2].cursor_ = third;
  for (Strand& strand : strands) strand.finish(tables, scan);
}

} // namespace mjpegcl::jpeg
