#pragma once

#include "input/container/layout.hpp"
#include "input/read_ahead.hpp"

namespace mjpegcl::input {

/// Reads the frames that a file's index lists ahead of time, on other threads. The demuxer then
/// only has to skip their bytes. Copying them on the demuxer's one thread would limit the frame
/// rate.
class IndexedFrames {
public:
  /// `file` and `index` must outlive it.
  IndexedFrames(const FileStream& file, std::span<const IndexEntry> index, ReaderOptions options);

  /// Returns the frame whose last `size` bytes begin at `offset`, or null if take() cannot supply
  /// such a frame.
  [[nodiscard]] const IndexEntry* frame_ending_with(std::uint64_t offset, std::size_t size) const;
  /// Returns a packet in which only `data` and `owner` are set.
  Packet take(const IndexEntry& frame);

private:
  const FileStream& file_;
  std::span<const IndexEntry> index_;
  ReaderOptions options_;
  std::optional<ReadAhead> read_ahead_;
  ReadAhead::Block block_;
};

} // namespace mjpegcl::input
