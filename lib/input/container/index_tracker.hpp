#pragma once

#include "input/container/layout.hpp"

namespace mjpegcl::input {

/// Follows the frames that a demuxer delivers through the container's index.
class IndexTracker {
public:
  /// `index` must outlive it.
  explicit IndexTracker(std::span<const IndexEntry> index)
      : ahead_{index}, is_empty_{index.empty()} {}

  /// Returns the entry for the frame at `offset`, among the entries not yet passed, or null.
  [[nodiscard]] const IndexEntry* find(std::uint64_t offset) const;
  /// Returns the entries whose frames were not delivered, up to `entry` or, if that is null, up to
  /// the end.
  [[nodiscard]] std::span<const IndexEntry> skipped(const IndexEntry* entry = nullptr) const;
  /// Whether the latest frame was one that the index lists.
  [[nodiscard]] bool is_in_step() const { return !is_empty_ && unlisted_ == 0; }

  void pass(const IndexEntry& entry);
  /// Counts frames, delivered or lost, that have no entry. Each one cancels an entry that has no
  /// frame: if both occur, it is the index that is damaged, and no further frame is missing.
  void pass_unlisted(std::uint64_t frames) { unlisted_ += frames; }

private:
  std::span<const IndexEntry> ahead_;
  bool is_empty_;
  std::uint64_t unlisted_ = 0; ///< Counted since the last frame that has an entry.
};

} // namespace mjpegcl::input
