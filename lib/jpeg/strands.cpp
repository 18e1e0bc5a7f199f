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
};

void Strand::start(const TokenTables& tables, std::uint32_t position, unsigned place,
                   std::uint32_t end) {
  cursor_ = {position, tables.state(place, 0), tokens_.get(), marks_.get()};
  marks_[0] = {tokens_.get(), position};
  end_ = end;
  good_blocks_ = SIZE_MAX;
}

/// For long and bad codes, and a block's last coefficient.
[[gnu::noinline]] void Strand::single_step(const TokenTables& tables, std::uint32_t window) {
  const std::uint32_t entry = tables.symbol(cursor_.state, window);
  const unsigned zigzag = zigzag_of(cursor_.state) + layout::symbol_advance(entry);
  if (layout::ended_badly(zigzag)) good_blocks_ = std::min(good_blocks_, marks().size() - 1);
  *cursor_.token++ = make_token(entry, window);
  cursor_.position += layout::symbol_length(entry);
  cursor_.state = tables.state(place_of(cursor_.state), zigzag);
}

[[gnu::always_inline]] inline void Strand::step(Cursor& cursor, const Source& source) {
  std::uint64_t window = 0;
  std::memcpy(&window, source.scan + cursor.position / 8, sizeof window);
  window = __builtin_bswap64(window) << cursor.position % 8;
  const TokenStep& found =
      source.lookups.steps[(cursor.state >> 16) + (window >> (64 - TokenStep::lookup_bits))];
  const State next = source.lookups.transitions[cursor.state % 65536 + found.advance];

  if (next != TokenTables::single_step) [[likely]] {
    const unsigned length_and_count = found.length_and_count;
    const std::uint16_t last = found.last_base + (window >> (-length_and_count % 64));
    std::memcpy(cursor.token, found.leading.data(), sizeof found.leading);
    cursor.token += length_and_count >> TokenStep::count_shift;
    cursor.token[-1] = last;
    cursor.position += length_and_count % (1U << TokenStep::count_shift);
    cursor.state = next;
  } else {
    cursor_ = cursor;
    single_step(source.tables, window >> 32);
    cursor = cursor_;
  }
  // The next mark is written at every step, and kept when a block ends.
  cursor.mark[1] = {cursor.token, cursor.position};
  cursor.mark += zigzag_of(cursor.state) == 0 ? 1 : 0;
}

WITH_BMI2_CLONE void Strand::finish(const TokenTables& tables, const std::uint8_t* scan) {
  const Source source{tables, scan};
  Cursor cursor = cursor_;
  while (cursor.position < end_ || zigzag_of(cursor.state) != 0) step(cursor, source);
  cursor_ = cursor;
}

WITH_BMI2_CLONE void Strand::finish(std::span<Strand, abreast> strands, const TokenTables& tables,
                                    const std::uint8_t* scan) {
  const Source source{tables, scan};
  Cursor first = strands[0].cursor_;
  Cursor second = strands[1].cursor_;
  Cursor third = strands[2].cursor_;
  while (first.position < strands[0].end_ && second.position < strands[1].end_ &&
         third.position < strands[2].end_) {
    strands[0].step(first, source);
    strands[1].step(second, source);
    strands[2].step(third, source);
  }
  strands[0].cursor_ = first;
  strands[1].cursor_ = second;
  strands[2].cursor_ = third;
  for (Strand& strand : strands) strand.finish(tables, scan);
}

} // namespace mjpegcl::jpeg
