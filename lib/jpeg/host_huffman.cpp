#include "jpeg/host_huffman.hpp"

#include "jpeg/huffman_tables.hpp"
#include "jpeg/unstuff.hpp"

#include <bit>

namespace mjpegcl::jpeg {
namespace {

using namespace layout;

/// A piece of a restart interval, in bits.
struct Piece {
  const Interval* interval = nullptr; ///< Null if there is nothing left to read.
  uint begin = 0;
  uint end = 0;

  [[nodiscard]] bool is_first() const { return begin == interval->begin * 8; }
  [[nodiscard]] bool is_last() const { return end == interval->end * 8; }
};

/// Hands out the pieces of a scan in order.
class Cutter {
public:
  explicit Cutter(std::span<const Interval> intervals) : rest_{intervals} {}

  Piece next() {
    if (rest_.empty()) return {};
    const Interval& interval = rest_.front();
    const uint bits = (interval.end - interval.begin) * 8;
    // Even pieces, so that the strands end together, and none too short to be worth its run-up.
    const uint pieces = round_up(divide_up(bits, Strand::max_bits), Strand::abreast);
    const uint size = std::max(divide_up(bits, pieces), Strand::max_bits / 8);
    const uint begin = std::max(position_, interval.begin * 8);
    position_ = begin + std::min(size, interval.end * 8 - begin);
    const Piece piece{&interval, begin, position_};
    if (piece.is_last()) rest_ = rest_.subspan(1);
    return piece;
  }

private:
  std::span<const Interval> rest_;
  uint position_ = 0;
};

/// Joins the strands' blocks in order, and checks them.
class Joiner {
public:
  Joiner(const Header& header, const std::uint8_t* scan, BlockEntry* entries, std::uint16_t* tokens)
      : pattern_{header.pattern()}, blocks_left_{header.block_count()},
        blocks_in_interval_{header.mcus_in_interval() * pattern_.places}, scan_{scan},
        entries_{entries}, tokens_{tokens} {}

  /// Whether the piece holds more than the padding and spare bytes of its interval.
  [[nodiscard]] bool needs(const Piece& piece) const {
    return piece.interval != nullptr && (piece.is_first() || missing_ > 0);
  }

  Damage join(const Piece& piece, const Strand& strand) {
    if (piece.is_first()) {
      missing_ = std::min(blocks_left_, blocks_in_interval_);
      blocks_left_ -= missing_;
      predictions_ = {};
    }
    const std::size_t count = std::min(missing_, strand.marks().size() - 1);
    const std::size_t good = std::min(count, strand.good_blocks());
    const uint end = piece.interval->end * 8;
    // Past the end, the padding reads as a bad code.
    if (good < count) {
      return strand.marks()[good + 1].position() > end ? Damage::ends_early : Damage::bad_code;
    }
    const uint last_block_end = strand.marks()[count].position();
    missing_ -= count;
    if (last_block_end > end || (missing_ > 0 && piece.is_last())) return Damage::ends_early;
    if (missing_ == 0) {
      const uint spare =
          count_spare_bytes(scan_, IN_ORDER, divide_up(last_block_end, 8), piece.interval->padding);
      if (is_leftover_data(scan_, IN_ORDER, last_block_end, spare)) return Damage::spare_bytes;
      if (spare != 0 && blocks_left_ != 0) ++spare_restarts_;
    }
    keep(strand, count);
    return Damage::none;
  }

  /// What only the whole scan shows, once all of its `intervals` are joined.
  [[nodiscard]] Damage finish(std::size_t intervals) const {
    const bool is_no_habit = spare_restarts_ == 1 && intervals >= MIN_INTERVALS_TO_SHOW_A_HABIT;
    return is_no_habit ? Damage::spare_bytes : Damage::none;
  }

private:
  void keep(const Strand& strand, std::size_t count) {
    // Copies, since for all the compiler knows an entry could overwrite any of our members.
    const McuPattern pattern = pattern_;
    const uint first_ac = token_count_ + 1;
    const std::uint16_t* const tokens = strand.tokens();
    std::array<uint, MAX_COMPONENTS> predictions = predictions_;
    uint place = place_;
    BlockEntry* entry = entries_;
    for (const Mark& mark : strand.marks().first(count)) {
      uint& dc = predictions[at_place(pattern.components, place)];
      dc += tokens[mark.token()] - TOKEN_BIAS;
      *entry++ = {first_ac + static_cast<uint>(mark.token()), static_cast<int>(dc)};
      place = next_place(place, pattern.places);
    }
    predictions_ = predictions;
    place_ = place;
    entries_ = entry;
    token_count_ =
        std::copy_n(tokens, strand.marks()[count].token(), tokens_ + token_count_) - tokens_;
  }

  McuPattern pattern_;
  std::size_t blocks_left_; ///< In the intervals after this one.
  std::size_t blocks_in_interval_;
  const std::uint8_t* scan_;
  BlockEntry* entries_;
  std::uint16_t* tokens_;
  uint token_count_ = 0;
  std::size_t missing_ = 0;        ///< Blocks of this interval.
  std::size_t spare_restarts_ = 0; ///< Restart markers that follow spare bytes.
  uint place_ = 0;
  std::array<uint, MAX_COMPONENTS> predictions_{};
};

} // namespace

std::size_t token_capacity(const Header& header) {
  // Besides its DC and its end, a block's tokens take a code and a bit of value, or cover 16
  // coefficients.
  int shortest = MAX_CODE_BITS;
  for (const TablePair& pair : header.pairs())
    shortest = std::min(shortest, shortest_code(pair.ac));
  const std::size_t blocks = header.block_count();
  const std::size_t by_bits = (header.scan.size() * 8 + blocks * 4) / (shortest + 1) + blocks;
  return std::min(by_bits, blocks * BLOCK_COEFFICIENTS);
}

Damage HostHuffman::unstuff(const Header& header) {
  if (!could_be_whole(header)) return Damage::ends_early;
  scan_.resize(std::max(scan_.size(), unstuffed_capacity(header)));
  intervals_.resize(header.interval_count());
  return jpeg::unstuff(header, ScanFor::host, scan_.data(), intervals_.data()).damage;
}

// As on the device (see walk.cl), a strand that starts inside an interval starts early on a guess,
// and is read again in the rare case that it has not fallen into step by its piece.
Damage HostHuffman::unpack(const Header& header, BlockEntry* entries, std::uint16_t* tokens) {
  constexpr uint run_up_bits = 2048;
  tables_.prepare(header);
  if (!strands_) strands_ = std::make_unique_for_overwrite<Strand[]>(Strand::abreast);
  const std::span<Strand, Strand::abreast> strands{strands_.get(), Strand::abreast};
  Cutter cutter{intervals_};
  Joiner joiner{header, scan_.data(), entries, tokens};
  std::pair<uint, unsigned> exit; // The position and place after the last piece joined.

  while (true) {
    std::array<Piece, Strand::abreast> pieces;
    std::ranges::generate(pieces, [&] { return cutter.next(); });
    if (pieces.front().interval == nullptr) return joiner.finish(intervals_.size());

    for (std::size_t index = 0; index < pieces.size(); ++index) {
      const Piece& piece = pieces[index];
      const bool guesses = piece.interval != nullptr && !piece.is_first();
      strands[index].start(tables_, piece.begin - (guesses ? run_up_bits : 0), 0, piece.begin);
    }
    Strand::finish(strands, tables_, scan_.data());
    std::array<std::pair<uint, unsigned>, Strand::abreast> entered;
    for (std::size_t index = 0; index < pieces.size(); ++index) {
      entered[index] = {strands[index].position(), strands[index].place()};
      strands[index].start(tables_, entered[index].first, entered[index].second, pieces[index].end);
    }
    Strand::finish(strands, tables_, scan_.data());

    for (std::size_t index = 0; index < pieces.size(); ++index) {
      const Piece& piece = pieces[index];
      Strand& strand = strands[index];
      if (!joiner.needs(piece)) continue;
      if (!piece.is_first() && entered[index] != exit) {
        strand.start(tables_, exit.first, exit.second, piece.end);
        strand.finish(tables_, scan_.data());
      }
      exit = {strand.position(), strand.place()};
      if (const Damage damage = joiner.join(piece, strand); damage != Damage::none) return damage;
    }
  }
}

Damage HostHuffman::decode(const Header& header) {
  if (const Damage damage = unstuff(header); damage != Damage::none) return damage;
  entries_.resize(std::max(entries_.size(), header.block_count()));
  if (const std::size_t tokens = token_capacity(header); tokens > token_room_) {
    tokens_ = std::make_unique_for_overwrite<std::uint16_t[]>(std::bit_ceil(tokens));
    token_room_ = std::bit_ceil(tokens);
  }
  return unpack(header, entries_.data(), tokens_.get());
}

} // namespace mjpegcl::jpeg
