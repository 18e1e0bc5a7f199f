#pragma once

#include "input/container/gap.hpp"

namespace mjpegcl::input {

/// Examines the bytes after a container's last frame, up to its index or the end of the file, to
/// count the frames lost there.
class FileEnd {
public:
  /// `layout` and `recent` must outlive it, and `recent` must have a latest frame.
  FileEnd(ByteStream& stream, const ContainerLayout& layout, const Gap& gap,
          const RecentFrames& recent);

  /// Counts the lost frames in an AVI. `ends_as_listed` says that the last delivered frame is the
  /// last in the index.
  [[nodiscard]] std::uint64_t lost_chunks(bool ends_as_listed);
  /// Counts the lost frames in a container of timed packets, whose other tracks went on until
  /// `others_end_time`.
  [[nodiscard]] std::uint64_t lost_packets(std::int64_t others_end_time) const;

  [[nodiscard]] bool is_cut_short() const;
  /// If the file has its final index but is shorter than it states, returns how many frames would
  /// fit in the missing bytes.
  [[nodiscard]] std::uint64_t frames_in_missing_bytes() const;

private:
  [[nodiscard]] std::uint64_t frames_seen() const;
  [[nodiscard]] std::uint64_t frames_by_byte_count() const;

  const ContainerLayout& layout_;
  const RecentFrames& recent_;
  std::uint64_t begin_; ///< Where the last frame ends.
  /// The bytes after the last frame, as far as they could be read again.
  std::vector<std::uint8_t> bytes_;
  std::uint64_t unexplained_ = 0;
  std::uint64_t missing_bytes_ = 0; ///< By how many bytes the file is shorter than it says.
  bool has_index_ = false;
};

} // namespace mjpegcl::input
