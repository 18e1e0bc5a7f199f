// Huffman decoding on the CPU (T.81 F.2.2): reads an unstuffed scan a chunk at a time, and checks
// it.
#pragma once

#include "jpeg/damage.hpp"
#include "jpeg/strands.hpp"

#include <optional>

namespace mjpegcl::jpeg {

/// The blocks that begin in one chunk of a scan. Each is a token for its DC difference, and then
/// the tokens that layout.h describes.
struct ChunkBlocks {
  std::span<const Mark> marks{}; ///< Where each block begins, and the block after them.
  const std::uint16_t* tokens = nullptr;
  bool starts_interval = false;

  [[nodiscard]] std::size_t count() const { return marks.size() - 1; }
};

/// Turns the DC differences of a scan's blocks, taken in order, into values (T.81 F.2.1.3.1).
class DcPredictor {
public:
  explicit DcPredictor(const McuPattern& pattern)
      : components_{pattern.components}, places_{pattern.places} {}

  void start_interval() { predictions_ = {}; }
  int next(std::uint16_t dc_token) {
    std::uint32_t& dc = predictions_[layout::at_place(components_, place_)];
    place_ = layout::next_place(place_, places_);
    return static_cast<int>(dc += dc_token - layout::TOKEN_BIAS);
  }

private:
  std::uint32_t components_;
  std::uint32_t places_;
  std::uint32_t place_ = 0;
  std::array<std::uint32_t, layout::MAX_COMPONENTS> predictions_{};
};

/// One pass over a scan. All that it is given must outlive it.
class ScanReader {
public:
  using Strands = std::span<Strand, Strand::abreast>;

  ScanReader(const Header& header, const std::uint8_t* scan,
             std::span<const layout::Interval> intervals, const TokenTables& tables,
             Strands strands);

  /// The blocks are valid until the next call. Nothing at the end, or once it has found damage.
  std::optional<ChunkBlocks> next();
  /// Reads the rest, and tells what is wrong with the scan.
  Damage finish();

private:
  /// A stretch of a restart interval, in bits.
  struct Chunk {
    const layout::Interval* interval = nullptr; ///< Null if there is nothing left to read.
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    [[nodiscard]] bool is_first() const { return begin == interval->begin * 8; }
    [[nodiscard]] bool is_last() const { return end == interval->end * 8; }
  };
  /// The position of a block, and its place in the MCU. Two strands that have the same are in step.
  using SyncState = std::pair<std::uint32_t, unsigned>;

  Chunk cut_chunk();
  void read_chunks();
  Damage check(const Chunk& chunk, const Strand& strand, std::size_t blocks);

  const std::uint8_t* scan_;
  const TokenTables* tables_;
  Strands strands_;
  std::size_t interval_count_;
  std::size_t blocks_in_interval_;

  std::span<const layout::Interval> uncut_;
  std::uint32_t cut_position_ = 0;
  std::array<Chunk, Strand::abreast> chunks_{};
  std::array<SyncState, Strand::abreast> entries_{};
  std::size_t next_chunk_ = Strand::abreast;
  SyncState exit_{}; ///< After the last chunk that was handed out.

  std::size_t later_blocks_;       ///< In the intervals after this one.
  std::size_t missing_ = 0;        ///< Blocks of this interval.
  std::size_t spare_restarts_ = 0; ///< Restart markers that follow spare bytes.
  Damage damage_ = Damage::none;
};

} // namespace mjpegcl::jpeg
