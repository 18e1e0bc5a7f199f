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

struct Strand::ScanInput {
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
  registers_ = {Mark::of(position, 0), tables.state(place, 0), 0};
  marks_[0] = registers_.at;
  end_ = end;
  good_blocks_ = SIZE_MAX;
}

/// For long and bad codes, and a block's last coefficient.
[[gnu::noinline]] void Strand::single_step(const ScanInput& input) {
  const std::uint32_t window = input.window(position()) >> 32;
  const std::uint32_t entry = input.tables.symbol(registers_.state, window);
  const unsigned zigzag = zigzag_of(registers_.state) + layout::symbol_advance(entry);
  if (layout::ended_badly(zigzag)) good_blocks_ = std::min(good_blocks_, registers_.block);
  tokens_[registers_.at.token()] = make_token(entry, window);
  registers_.at += Mark::of(layout::symbol_length(entry), 1);
  registers_.state = input.tables.state(place(), zigzag);
}

[[gnu::always_inline]] inline void Strand::step(Registers& registers, std::uint64_t& window,
                                                const ScanInput& input) {
  const TokenStep& found =
      input.lookups.steps[(registers.state >> 16) + (window >> (64 - TokenStep::lookup_bits))];
  const State next = input.lookups.transitions[registers.state % 65536 + found.advance];

  if (next != TokenTables::single_step) [[likely]] {
    const Mark distance = found.distance;
    const std::uint16_t last = found.last_base + (window >> found.bits_left);
    std::memcpy(&tokens_[registers.at.token()], found.leading.data(), sizeof found.leading);
    registers.at += distance;
    tokens_[registers.at.token() - 1] = last;
    registers.state = next;
    window <<= distance.word % 64;
  } else {
    registers_ = registers;
    single_step(input);
    registers = registers_;
    window = input.window(position());
  }
  // The next block's mark is written at every step, and kept when this one ends.
  marks_[registers.block + 1] = registers.at;
  registers.block += zigzag_of(registers.state) == 0 ? 1 : 0;
}

WITH_BMI2_CLONE void Strand::finish(const TokenTables& tables, const std::uint8_t* scan) {
  const ScanInput input{tables, scan};
  Registers registers = registers_;
  while (registers.at.position() < end_ || zigzag_of(registers.state) != 0) {
    std::uint64_t window = input.window(registers.at.position());
    step(registers, window, input);
  }
  registers_ = registers;
}

WITH_BMI2_CLONE void Strand::finish(std::span<Strand, abreast> strands, const TokenTables& tables,
                                    const std::uint8_t* scan) {
  const ScanInput input{tables, scan};
  // A window has the bits for two steps, both of which must begin before the end.
  constexpr std::uint32_t longest_step = 32;
  Registers first = strands[0].registers_;
  Registers second = strands[1].registers_;
  Registers third = strands[2].registers_;
  while (first.at.position() + longest_step < strands[0].end_ &&
         second.at.position() + longest_step < strands[1].end_ &&
         third.at.position() + longest_step < strands[2].end_) {
    std::uint64_t first_window = input.window(first.at.position());
    std::uint64_t second_window = input.window(second.at.position());
    std::uint64_t third_window = input.window(third.at.position());
#pragma GCC unroll 2
    for (int steps = 0; steps < 2; ++steps) {
      strands[0].step(first, first_window, input);
      strands[1].step(second, second_window, input);
      strands[2].step(third, third_window, input);
    }
  }
  strands[0].registers_ = first;
  strands[1].registers_ = second;
  strands[2].registers_ = third;
  for (Strand& strand : strands) strand.finish(tables, scan);
}

} // namespace mjpegcl::jpeg
