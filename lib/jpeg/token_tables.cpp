#include "jpeg/token_tables.hpp"

#include "jpeg/huffman_tables.hpp"

namespace mjpegcl::jpeg {
namespace {

using namespace layout;

/// `window` has the bits that are looked up at its top, and zeros below.
TokenStep make_step(const uint* ac_table, const uint* tables, uint window) {
  TokenStep step;
  uint count = 0;
  uint length = 0;
  uint advance = 0;
  std::uint16_t last = 0;
  while (count <= step.leading.size() && length < TokenStep::lookup_bits &&
         advance < ADVANCE_END_OF_BLOCK) {
    const uint rest = window << length;
    const uint entry =
        resolve(ac_table[rest >> (32 - AC_LOOKUP_BITS)], rest, AC_LOOKUP_BITS, tables);
    const uint size = symbol_size(entry);
    const uint code_and_sign = symbol_length(entry) - size + (size > 0 ? 1 : 0);
    if (length + code_and_sign > TokenStep::lookup_bits) break;

    if (count > 0) step.leading[count - 1] = last;
    const bool ends_block = symbol_advance(entry) == ADVANCE_END_OF_BLOCK;
    last = ends_block ? std::uint16_t{END_TOKEN}
                      : make_token(symbol_advance(entry), symbol_value(entry, rest));
    length += symbol_length(entry);
    advance += symbol_advance(entry);
    ++count;
  }
  if (count > 0) {
    step.last_base = last - (window >> (32 - length));
    step.length_and_count = length | count << TokenStep::count_shift;
    step.advance = advance;
  }
  return step;
}

} // namespace

void TokenTables::prepare(std::span<const TablePair> pairs) {
  std::vector<std::uint8_t> source;
  for (const TablePair& pair : pairs) {
    source.insert(source.end(), pair.dc.bytes.begin(), pair.dc.bytes.end());
    source.insert(source.end(), pair.ac.bytes.begin(), pair.ac.bytes.end());
  }
  if (source == source_) return;

  source_.clear();
  symbols_.resize(table_entries(pairs));
  build_tables(pairs, symbols_.data());
  steps_.clear();
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
    const uint* ac_table = &symbols_[pair * PAIR_ENTRIES + DC_ENTRIES];
    for (uint bits = 0; bits < 1U << TokenStep::lookup_bits; ++bits) {
      steps_.push_back(make_step(ac_table, symbols(), bits << (32 - TokenStep::lookup_bits)));
    }
  }
  source_ = std::move(source);
}

} // namespace mjpegcl::jpeg
