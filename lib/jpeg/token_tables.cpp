#include "jpeg/token_tables.hpp"

#include "jpeg/huffman_tables.hpp"

namespace mjpegcl::jpeg {

using namespace layout;

void TokenTables::prepare(const Header& header) {
  std::vector<std::uint8_t> source;
  for (const TablePair& pair : header.pairs()) {
    source.insert(source.end(), pair.dc.bytes.begin(), pair.dc.bytes.end());
    source.insert(source.end(), pair.ac.bytes.begin(), pair.ac.bytes.end());
  }
  const McuPattern pattern = header.pattern();
  const bool known = source == source_ && pattern == pattern_;
  if (known && step_bits_ == TokenStep::lookup_bits) return;

  // FFmpeg writes new tables in every frame. For a small frame, it is faster to build simpler
  // tables whose steps take fewer symbols.
  constexpr std::size_t small_scan = 32 << 10;
  step_bits_ = known || header.scan.size() > small_scan ? TokenStep::lookup_bits : 8;
  source_.clear();
  pattern_ = pattern;
  symbols_.resize(table_entries(header.pairs()));
  build_tables(header.pairs(), symbols_.data());

  if (!lookups_) lookups_ = std::make_unique<Lookups>();
  TokenStep* step = lookups_->steps.data();
  for (std::size_t pair = 0; pair < header.pair_count; ++pair) {
    for (const bool starts_block : {true, false}) {
      for (uint bits = 0; bits < 1U << step_bits_; ++bits) {
        step = std::fill_n(step, 1U << (TokenStep::lookup_bits - step_bits_),
                           make_step(pair, starts_block, bits << (32 - step_bits_)));
      }
    }
  }
  for (State sum = 0; place_of(sum) < pattern_.period; ++sum) {
    lookups_->transitions[sum] =
        needs_single_step(zigzag_of(sum), 0) ? single_step : state(place_of(sum), zigzag_of(sum));
  }
  source_ = std::move(source);
}

State TokenTables::state(unsigned place, unsigned zigzag) const {
  if (zigzag >= BLOCK_COEFFICIENTS) {
    place = next_place(place, pattern_.period);
    zigzag = 0;
  }
  const unsigned table = 2 * pair_of(place) + (zigzag == 0 ? 0 : 1);
  return table << TokenStep::lookup_bits << 16 | place << 8 | zigzag;
}

uint TokenTables::symbol(std::size_t pair, bool is_dc, uint window) const {
  const uint* table = &symbols_[pair * PAIR_ENTRIES + (is_dc ? 0 : TABLE_ENTRIES)];
  return resolve(table[lookup_index(window)], window, symbols_.data());
}

/// `window` has the bits that are looked up at its top, and zeros below.
TokenStep TokenTables::make_step(std::size_t pair, bool starts_block, uint window) const {
  TokenStep step;
  uint count = 0;
  uint length = 0;
  uint advance = 0;
  std::uint16_t last = 0;
  while (count <= step.leading.size() && length < step_bits_ && advance < ADVANCE_END_OF_BLOCK) {
    const uint rest = window << length;
    const uint entry = symbol(pair, starts_block && count == 0, rest);
    const uint size = symbol_size(entry);
    const uint code_and_sign = symbol_code_length(entry) + (size > 0 ? 1 : 0);
    if (length + code_and_sign > step_bits_) break;

    if (count > 0) step.leading[count - 1] = last;
    last = make_token(entry, rest);
    length += symbol_length(entry);
    advance += symbol_advance(entry);
    ++count;
  }
  if (count > 0) {
    step.last_base = last - (window >> (32 - length));
    step.distance = Mark::of(length, count);
    step.bits_left = 64 - length;
    step.advance = advance;
  }
  return step;
}

} // namespace mjpegcl::jpeg
