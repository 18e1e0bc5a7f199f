#pragma once

#include "input/container/layout.hpp"

namespace mjpegcl::input {

/// Follows the frames that a demuxer delivers through the container's index.
class IndexTracker {
public:
  /// `index` must outlive it.
  explicit IndexTracker(std::span<const IndexEntry> index)
      : ahead_{index}, is_empty_{index.empty()} {}

  /// The entry for the frame at `offset`, among those that are still ahead. Null if there is none.
  [[nodiscard]] const IndexEntry* find(std::uint64_t offset) const;
  /// The entries up to `entry`, or up to the end if that is null, whose frames have not come.
  [[nodiscard]] std::span<const IndexEntry> skipped(const IndexEntry* entry = nullptr) const;
  /// Whether the latest frame was one that the index lists.
  [[nodiscard]] bool is_in_step() const { return !is_empty_ && unlisted_ == 0; }

  void pass(const IndexEntry& entry);
  /// Counts frames, delivered or lost, that have no entry. They make up for as many entries that
  /// have no frame, since then it is the index that is damaged.
  void pass_unlisted(std::uint64_t frames) { unlisted_ += frames; }

private:
  std::span<const IndexEntry> ahead_;
  bool is_empty_;
  std::uint64_t unlisted_ = 0; ///< Since the last frame that has an entry.
};

} // namespace mjpegcl::input
