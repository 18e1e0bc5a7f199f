#pragma once

#include "input/container/layout.hpp"
#include "input/read_ahead.hpp"

namespace mjpegcl::input {

/// The bytes of the frames that a file's index lists, read ahead on other threads. The demuxer then
/// only has to step over them, since copying them on its one thread would limit the rate.
class IndexedFrames {
public:
  /// `file` and `index` must outlive it.
  IndexedFrames(const FileStream& file, std::span<const IndexEntry> index, ReaderOptions options);

  /// The frame that ends with these bytes of the file. Null unless it is one that take() can give.
  [[nodiscard]] const IndexEntry* frame_ending_with(std::uint64_t offset, std::size_t size) const;
  /// A packet with only its bytes and their owner.
  Packet take(const IndexEntry& frame);

private:
  const FileStream& file_;
  std::span<const IndexEntry> index_;
  ReaderOptions options_;
  std::optional<ReadAhead> read_ahead_;
  ReadAhead::Block block_;
};

} // namespace mjpegcl::input
