#include "input/container/indexed_frames.hpp"

namespace mjpegcl::input {
namespace {

/// The first frames are read directly, so that a caller who wants only those does not pay for a
/// whole read-ahead block.
constexpr std::size_t frames_before_reading_ahead = 32;

/// Counts the frames at the start of `index` that lie in file order. Returns zero if they fill less
/// than half of their part of the file, because reading ahead would then not pay.
std::size_t dense_frames(std::span<const IndexEntry> index, std::uint64_t file_size) {
  std::uint64_t bytes = 0;
  std::uint64_t end = 0;
  std::size_t count = 0;
  for (const IndexEntry& frame : index) {
    if (frame.offset < end || frame.offset > file_size || frame.size > file_size - frame.offset)
      break;
    end = frame.offset + frame.size;
    bytes += frame.size;
    ++count;
  }
  return count > 0 && bytes >= (end - index.front().offset) / 2 ? count : 0;
}

} // namespace

IndexedFrames::IndexedFrames(const FileStream& file, std::span<const IndexEntry> index,
                             ReaderOptions options)
    : file_{file}, index_{index.first(dense_frames(index, file.size().value_or(0)))},
      options_{std::move(options)} {
  index_ = index_.subspan(std::min(frames_before_reading_ahead, index_.size()));
}

const IndexEntry* IndexedFrames::frame_ending_with(std::uint64_t offset, std::size_t size) const {
  const auto next = std::ranges::upper_bound(index_, offset, {}, &IndexEntry::offset);
  if (next == index_.begin()) return nullptr;
  const IndexEntry& frame = *std::prev(next);
  const bool is_its_end = frame.offset + frame.size == offset + size;
  return is_its_end && frame.offset >= block_.offset &&
                 frame.size <= options_.limits.max_packet_bytes
             ? &frame
             : nullptr;
}

Packet IndexedFrames::take(const IndexEntry& frame) {
  if (!read_ahead_) read_ahead_.emplace(file_, frame.offset, ReadAhead::Search::none, options_);
  std::vector<std::uint8_t> gathered;
  for (std::uint64_t at = frame.offset, end = frame.offset + frame.size; at < end;) {
    // The next block may repeat the whole frame, which then need not be copied.
    const bool moves_on = at >= block_.end() || (gathered.empty() && end > block_.end() &&
                                                 block_.end() - at <= ReadAhead::overlap_bytes);
    if (moves_on) {
      std::optional<ReadAhead::Block> next = read_ahead_->next();
      if (!next) break; // The file has shrunk.
      block_ = std::move(*next);
      continue;
    }
    const Bytes part = block_.bytes.subspan(at - block_.offset, std::min(end, block_.end()) - at);
    if (part.size() == frame.size && block_.may_share)
      return {.data = part, .owner = block_.memory};
    gathered.reserve(frame.size);
    gathered.insert(gathered.end(), part.begin(), part.end());
    at += part.size();
  }
  return Packet::from(std::move(gathered));
}

} // namespace mjpegcl::input
