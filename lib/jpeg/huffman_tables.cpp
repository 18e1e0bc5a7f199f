#include "jpeg/huffman_tables.hpp"

#include "jpeg/markers.hpp"
#include "layout.h"

namespace mjpegcl::jpeg {
namespace {

using namespace layout;

enum class TableClass { dc, ac };

/// The entry of a symbol that is skipped by itself.
constexpr uint single_entry(uint code_length, uint size, uint advance) {
  return symbol_fields(code_length, size, advance) | skip_fields(code_length + size, advance);
}

/// A bad code is given the greatest length, so that no walk stalls and no block is too short.
constexpr uint bad_entry(TableClass kind) {
  return single_entry(MAX_CODE_BITS, 0, kind == TableClass::dc ? ADVANCE_BAD_DC : ADVANCE_BAD_AC);
}

/// T.81 F.1.2: an AC symbol is a run of zeros and the size of the value after them.
uint symbol_entry(TableClass kind, uint code_length, uint symbol) {
  constexpr uint end_of_block = 0x00;
  constexpr uint sixteen_zeros = 0xF0;
  const uint size = symbol % 16;
  if (size > MAX_VALUE_BITS) return bad_entry(kind);
  if (kind == TableClass::ac && size == 0 && symbol != sixteen_zeros) {
    return symbol == end_of_block ? single_entry(code_length, 0, ADVANCE_END_OF_BLOCK)
                                  : bad_entry(kind);
  }
  return single_entry(code_length, size, symbol / 16 + 1);
}

/// Calls `visit(code, symbol)` for each code in turn (T.81 annex C).
template <typename Visit>
void for_each_code(const HuffmanSpec& table, Visit visit) {
  const std::uint8_t* symbol = table.symbols().data();
  Code code;
  for (const int count : table.counts()) {
    code = {code.bits * 2, code.length + 1};
    for (int index = 0; index < count; ++index, ++code.bits) visit(code, *symbol++);
  }
}

/// Codes count upward as they grow longer, so the long ones fill one range of 16-bit windows.
struct LongCodes {
  uint first_window = 0;
  uint windows = 0; ///< Rounded up to whole first-level entries.
};

LongCodes long_codes(const HuffmanSpec& table) {
  LongCodes range;
  for (int length = 1; length <= MAX_CODE_BITS; ++length) {
    const uint windows = table.counts()[length - 1] << (MAX_CODE_BITS - length);
    (length <= LOOKUP_BITS ? range.first_window : range.windows) += windows;
  }
  range.windows = round_up(range.windows, SUBTABLE_ENTRIES);
  return range;
}

/// Fills `first_level`, and the second level from entry `second` of `tables`. Returns its end.
uint build_table(const HuffmanSpec& table, TableClass kind, uint* first_level, uint* tables,
                 uint second) {
  const LongCodes range = long_codes(table);
  std::fill_n(first_level, TABLE_ENTRIES, bad_entry(kind));
  std::fill_n(tables + second, range.windows, bad_entry(kind));

  for_each_code(table, [&](Code code, uint symbol) {
    const uint entry = symbol_entry(kind, code.length, symbol);
    const uint window = code.bits << (MAX_CODE_BITS - code.length);
    const uint windows = 1U << (MAX_CODE_BITS - code.length);
    if (code.length <= LOOKUP_BITS) {
      std::fill_n(first_level + window / SUBTABLE_ENTRIES, windows / SUBTABLE_ENTRIES, entry);
    } else {
      std::fill_n(tables + second + (window - range.first_window), windows, entry);
    }
  });
  for (uint window = 0; window < range.windows; window += SUBTABLE_ENTRIES) {
    first_level[(range.first_window + window) / SUBTABLE_ENTRIES] =
        long_code_entry(second + window);
  }
  return second + range.windows;
}

/// For each string of fewer than LOOKUP_BITS bits, an entry whose skip is all the AC symbols that
/// it settles, or zero if it settles none. The strings of n bits have the places 2^n to 2^(n+1)
/// - 1.
using ShortSkips = std::array<uint, TABLE_ENTRIES>;

/// Writes an entry for each string of `bits` bits that begins with a whole code: that code's entry
/// in `table`, with the skip lengthened by that of the bits after its symbol. `out` may be `table`.
void lengthen_skips(const uint* table, uint bits, const ShortSkips& shorter, uint* out) {
  // Codes count upward as they grow longer, so these strings come first.
  for (uint string = 0; string < 1U << bits;) {
    const uint entry = table[string << (LOOKUP_BITS - bits)];
    if (symbol_code_length(entry) == 0 || symbol_code_length(entry) > LOOKUP_BITS) {
      ++string; // A bad symbol may lie among them.
      continue;
    }
    if (symbol_code_length(entry) > bits) return;
    const std::span with_this_code{out + string, 1U << (bits - symbol_code_length(entry))};
    string += with_this_code.size();
    if (symbol_length(entry) >= bits || symbol_advance(entry) >= BLOCK_COEFFICIENTS) {
      std::ranges::fill(with_this_code, entry);
      continue;
    }
    const uint endings = 1U << (bits - symbol_length(entry));
    const auto lengthen = [entry](uint rest) {
      const bool joins = !needs_single_step(symbol_advance(entry), skip_advance(rest));
      return entry + (joins ? 1 : 0) * skip_of(rest);
    };
    // The endings come once for each value that the symbol can have.
    for (std::size_t at = 0; at < with_this_code.size(); at += endings) {
      std::transform(&shorter[endings], &shorter[endings] + endings, &with_this_code[at], lengthen);
    }
  }
}

/// Photographs have tables of their own, so this runs for every image. It takes one step for each
/// code and length, since it works up from the shortest strings.
void lengthen_skips(uint* dc_table, uint* ac_table) {
  ShortSkips shorter{};
  for (uint bits = 1; bits < LOOKUP_BITS; ++bits) {
    lengthen_skips(ac_table, bits, shorter, &shorter[1U << bits]);
  }
  for (uint* table : {dc_table, ac_table}) lengthen_skips(table, LOOKUP_BITS, shorter, table);
}

} // namespace

std::size_t table_entries(std::span<const TablePair> pairs) {
  std::size_t entries = 0;
  for (const TablePair& pair : pairs) {
    entries += PAIR_ENTRIES + long_codes(pair.dc).windows + long_codes(pair.ac).windows;
  }
  return entries;
}

void build_tables(std::span<const TablePair> pairs, std::uint32_t* tables) {
  uint* first_level = tables;
  uint second_level = pairs.size() * PAIR_ENTRIES;
  for (const TablePair& pair : pairs) {
    uint* const ac_table = first_level + TABLE_ENTRIES;
    second_level = build_table(pair.dc, TableClass::dc, first_level, tables, second_level);
    second_level = build_table(pair.ac, TableClass::ac, ac_table, tables, second_level);
    lengthen_skips(first_level, ac_table);
    first_level += PAIR_ENTRIES;
  }
}

std::uint32_t long_ac_codes(std::span<const TablePair> pairs, std::size_t pair) {
  const std::size_t later_pairs = pairs.size() - pair;
  const std::size_t subtable = table_entries(pairs.first(pair)) + later_pairs * PAIR_ENTRIES +
                               long_codes(pairs[pair].dc).windows;
  return subtable - long_codes(pairs[pair].ac).first_window; // It may wrap around.
}

Code find_code(const HuffmanSpec& table, std::uint8_t symbol) {
  const std::size_t place = as_text(table.symbols()).find(static_cast<char>(symbol));
  std::size_t shorter = 0; // How many codes are.
  Code code;
  for (const std::uint32_t count : table.counts()) {
    code = {code.bits * 2, code.length + 1};
    if (place < shorter + count)
      return {static_cast<std::uint32_t>(code.bits + place - shorter), code.length};
    code.bits += count;
    shorter += count;
  }
  return {};
}

int shortest_code(const HuffmanSpec& table) {
  int length = 1;
  while (length < MAX_CODE_BITS && table.counts()[length - 1] == 0) ++length;
  return length;
}

} // namespace mjpegcl::jpeg
