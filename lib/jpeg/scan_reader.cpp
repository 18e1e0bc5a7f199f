#include "jpeg/scan_reader.hpp"

namespace mjpegcl::jpeg {

using namespace layout;

ScanReader::ScanReader(const Header& header, const std::uint8_t* scan,
                       std::span<const Interval> intervals, const TokenTables& tables,
                       Strands strands)
    : scan_{scan}, tables_{&tables}, strands_{strands}, interval_count_{intervals.size()},
      blocks_in_interval_{header.mcus_in_interval() * header.blocks_in_mcu()}, uncut_{intervals},
      later_blocks_{header.block_count()} {}

ScanReader::Chunk ScanReader::cut_chunk() {
  if (uncut_.empty()) return {};
  const Interval& interval = uncut_.front();
  const uint bits = (interval.end - interval.begin) * 8;
  // The chunks have equal sizes, so that the strands end together. They are long enough for the
  // run-up, the bits that a strand reads ahead of its chunk, to be a small part of the work.
  const uint chunks = round_up(divide_up(bits, Strand::max_bits), Strand::abreast);
  const uint size = std::max(divide_up(bits, chunks), Strand::max_bits / 8);
  const uint begin = std::max(cut_position_, interval.begin * 8);
  cut_position_ = begin + std::min(size, interval.end * 8 - begin);
  const Chunk chunk{&interval, begin, cut_position_};
  if (chunk.is_last()) uncut_ = uncut_.subspan(1);
  return chunk;
}

/// Gives each strand the next chunk. As on the device (see walk.cl), one that starts inside an
/// interval starts early on a guess, so that it has most likely fallen into step by its chunk.
void ScanReader::read_chunks() {
  constexpr uint run_up_bits = 2048;
  for (std::size_t index = 0; index < chunks_.size(); ++index) {
    const Chunk& chunk = chunks_[index] = cut_chunk();
    const bool guesses = chunk.interval != nullptr && !chunk.is_first();
    strands_[index].start(*tables_, chunk.begin - (guesses ? run_up_bits : 0), 0, chunk.begin);
  }
  Strand::finish(strands_, *tables_, scan_);
  for (std::size_t index = 0; index < chunks_.size(); ++index) {
    Strand& strand = strands_[index];
    entries_[index] = {strand.position(), strand.place()};
    strand.start(*tables_, strand.position(), strand.place(), chunks_[index].end);
  }
  Strand::finish(strands_, *tables_, scan_);
  next_chunk_ = 0;
}

std::optional<ChunkBlocks> ScanReader::next() {
  for (; damage_ == Damage::none; ++next_chunk_) {
    if (next_chunk_ == chunks_.size()) read_chunks();
    const Chunk& chunk = chunks_[next_chunk_];
    if (chunk.interval == nullptr) break;
    if (chunk.is_first()) {
      missing_ = std::min(later_blocks_, blocks_in_interval_);
      later_blocks_ -= missing_;
    }
    if (missing_ == 0) continue; // It holds only the padding and spare bytes of its interval.

    Strand& strand = strands_[next_chunk_];
    if (!chunk.is_first() && entries_[next_chunk_] != exit_) {
      strand.start(*tables_, exit_.first, exit_.second, chunk.end);
      strand.finish(*tables_, scan_);
    }
    exit_ = {strand.position(), strand.place()};
    const std::size_t blocks = std::min(missing_, strand.marks().size() - 1);
    damage_ = check(chunk, strand, blocks);
    if (damage_ != Damage::none) break;
    ++next_chunk_;
    return ChunkBlocks{strand.marks().first(blocks + 1), strand.tokens(), chunk.is_first()};
  }
  return std::nullopt;
}

/// Counts the first `blocks` of the strand toward their interval.
Damage ScanReader::check(const Chunk& chunk, const Strand& strand, std::size_t blocks) {
  const uint end = chunk.interval->end * 8;
  if (const std::size_t good = strand.good_blocks(); good < blocks) {
    // Past the end, the padding may read as a bad code.
    return strand.marks()[good + 1].position() > end ? Damage::ends_early : Damage::bad_code;
  }
  const uint last_block_end = strand.marks()[blocks].position();
  missing_ -= blocks;
  if (last_block_end > end || (missing_ > 0 && chunk.is_last())) return Damage::ends_early;
  if (missing_ > 0) return Damage::none;

  const uint spare =
      count_spare_bytes(scan_, IN_ORDER, divide_up(last_block_end, 8), chunk.interval->padding);
  if (is_leftover_data(scan_, IN_ORDER, last_block_end, spare)) return Damage::spare_bytes;
  if (spare != 0 && later_blocks_ != 0) ++spare_restarts_;
  return Damage::none;
}

Damage ScanReader::finish() {
  while (next()) {
  }
  const bool is_no_habit = spare_restarts_ == 1 && interval_count_ >= MIN_INTERVALS_TO_SHOW_A_HABIT;
  return damage_ == Damage::none && is_no_habit ? Damage::spare_bytes : damage_;
}

} // namespace mjpegcl::jpeg
