#include "jpeg/host_huffman.hpp"

#include "jpeg/huffman_tables.hpp"
#include "jpeg/unstuff.hpp"

#include <bit>
#include <cstring>

namespace mjpegcl::jpeg {
namespace {

using namespace layout;

static_assert(std::endian::native == std::endian::little);

/// A step stores its leading tokens whether it has them or not.
constexpr std::size_t max_tokens_in_mcu = max_blocks_in_mcu * BLOCK_COEFFICIENTS + 2;

class BitReader {
public:
  explicit BitReader(const std::uint8_t* bytes) : next_{bytes} {}

  /// Makes at least 56 bits ready: enough for two steps. It has no branch, and its load does not
  /// wait for the steps since the last refill.
  void refill() {
    std::uint64_t word = 0;
    std::memcpy(&word, next_, sizeof word);
    window_ |= __builtin_bswap64(word) >> (count_ % 64);
    next_ += (~count_ % 64) / 8;
    count_ |= 56U;
  }

  [[nodiscard]] std::uint64_t peek(unsigned bits) const { return window_ >> (-bits % 64); }

  void drop(unsigned bits) {
    window_ <<= bits % 64;
    count_ -= bits;
  }

  /// In bits from `start`.
  [[nodiscard]] std::size_t position(const std::uint8_t* start) const {
    return (next_ - start) * 8 - count_ % 64;
  }

private:
  const std::uint8_t* next_;
  std::uint64_t window_ = 0;
  unsigned count_ = 0; ///< Only the low six bits count, so that lengths need no mask.
};

/// The tables of one place in the MCU.
struct Place {
  const uint* pair;
  const TokenStep* steps;
  std::size_t component;
};

/// Reads one or more AC symbols, and returns their advance.
[[gnu::always_inline]] inline uint read_ac(BitReader& reader, const Place& place,
                                           const uint* tables, uint zigzag,
                                           std::uint16_t*& tokens) {
  const TokenStep& step = place.steps[reader.peek(TokenStep::lookup_bits)];
  const uint advance = step.advance;
  if (!needs_single_step(zigzag, advance)) [[likely]] {
    const unsigned length = step.length_and_count;
    const std::uint16_t last = step.last_base + reader.peek(length);
    std::memcpy(tokens, step.leading.data(), sizeof step.leading);
    tokens += length >> TokenStep::count_shift;
    tokens[-1] = last;
    reader.drop(length);
    return advance;
  }
  const auto window = static_cast<uint>(reader.peek(32));
  const uint entry =
      resolve(place.pair[DC_ENTRIES + reader.peek(AC_LOOKUP_BITS)], window, AC_LOOKUP_BITS, tables);
  *tokens++ = symbol_advance(entry) == ADVANCE_END_OF_BLOCK
                  ? std::uint16_t{END_TOKEN}
                  : make_token(symbol_advance(entry), symbol_value(entry, window));
  reader.drop(symbol_length(entry));
  return symbol_advance(entry);
}

/// Adds the block's DC difference to `dc`. Returns false for a bad code.
[[gnu::always_inline]] inline bool read_block(BitReader& reader, const Place& place,
                                              const uint* tables, uint& dc,
                                              std::uint16_t*& tokens) {
  reader.refill();
  const auto window = static_cast<uint>(reader.peek(32));
  const uint entry =
      resolve(place.pair[reader.peek(DC_LOOKUP_BITS)], window, DC_LOOKUP_BITS, tables);
  dc += symbol_value(entry, window);
  reader.drop(symbol_length(entry));

  uint zigzag = symbol_advance(entry);
  while (zigzag < BLOCK_COEFFICIENTS) {
    zigzag += read_ac(reader, place, tables, zigzag, tokens);
    if (zigzag >= BLOCK_COEFFICIENTS) break;
    reader.refill();
    zigzag += read_ac(reader, place, tables, zigzag, tokens);
  }
  return !ended_badly(zigzag);
}

// The loop is mostly shifts by a variable count, each of which is three steps on x86 without BMI2.
// ThreadSanitizer cannot run the code that picks a clone, since that runs before it starts.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__) &&                  \
    !defined(__clang__)
#define WITH_BMI2_CLONE [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define WITH_BMI2_CLONE
#endif

/// With no `entries`, each MCU's tokens overwrite the last one's.
WITH_BMI2_CLONE Damage decode(const Header& header, const TokenTables& lookups,
                              const std::uint8_t* scan, std::span<const Interval> intervals,
                              BlockEntry* entries, std::uint16_t* tokens) {
  const bool keep = entries != nullptr;
  const uint* const tables = lookups.symbols();
  std::array<Place, max_blocks_in_mcu> place_slots{};
  std::size_t place_count = 0;
  for (std::size_t index = 0; index < header.component_count; ++index) {
    const jpeg::Component& component = header.components()[index];
    const Place place{tables + component.table_pair * PAIR_ENTRIES,
                      lookups.steps(component.table_pair), index};
    std::fill_n(&place_slots[place_count], component.blocks_in_mcu(), place);
    place_count += component.blocks_in_mcu();
  }
  const std::span places{place_slots.data(), place_count};

  const std::uint16_t* const first_token = tokens;
  std::size_t mcus_left = header.mcu_count();
  for (const Interval& interval : intervals) {
    BitReader reader{scan + interval.begin};
    std::array<uint, MAX_COMPONENTS> predictions{};
    const std::size_t mcus = std::min(mcus_left, header.mcus_in_interval());
    mcus_left -= mcus;
    for (std::size_t mcu = 0; mcu < mcus; ++mcu) {
      std::uint16_t* out = tokens;
      bool good = true;
      for (const Place& place : places) {
        const auto offset = static_cast<uint>(out - first_token);
        good &= read_block(reader, place, tables, predictions[place.component], out);
        if (keep) *entries++ = {offset, static_cast<int>(predictions[place.component])};
      }
      if (keep) tokens = out;
      if (reader.position(scan) > std::size_t{interval.end} * 8) return Damage::ends_early;
      if (!good) return Damage::bad_code;
    }
    const std::size_t used = divide_up(reader.position(scan), 8);
    if (too_many_spare_bytes(scan, used, interval.padding)) return Damage::spare_bytes;
  }
  return Damage::none;
}

} // namespace

std::size_t token_capacity(const Header& header) {
  // A token but an end of block takes a code and a bit of value, or covers 16 coefficients.
  int shortest = MAX_CODE_BITS;
  for (const TablePair& pair : header.pairs())
    shortest = std::min(shortest, shortest_code(pair.ac));
  const std::size_t blocks = header.block_count();
  const std::size_t by_bits = (header.scan.size() * 8 + blocks * 4) / (shortest + 1);
  return std::min(by_bits, blocks * BLOCK_COEFFICIENTS) + max_tokens_in_mcu;
}

Damage HostHuffman::unstuff(const Header& header) {
  if (!could_be_whole(header)) return Damage::ends_early;
  scan_.resize(std::max(scan_.size(), unstuffed_capacity(header)));
  intervals_.resize(header.interval_count());
  return jpeg::unstuff(header, scan_.data(), intervals_.data());
}

Damage HostHuffman::unpack(const Header& header, BlockEntry* entries, std::uint16_t* tokens) {
  tables_.prepare(header.pairs());
  return decode(header, tables_, scan_.data(), intervals_, entries, tokens);
}

Damage HostHuffman::check(const Header& header) {
  const Damage damage = unstuff(header);
  std::array<std::uint16_t, max_tokens_in_mcu> tokens{};
  return damage != Damage::none ? damage : unpack(header, nullptr, tokens.data());
}

} // namespace mjpegcl::jpeg
