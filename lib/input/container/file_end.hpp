#pragma once

#include "input/container/gap.hpp"

namespace mjpegcl::input {

/// What follows a container's last frame, up to its index or the end of the file.
class FileEnd {
public:
  /// `layout` and `recent` must outlive it, and `recent` must have a latest frame.
  FileEnd(ByteStream& stream, const ContainerLayout& layout, const Gap& gap,
          const RecentFrames& recent);

  /// For an AVI. `ends_as_listed` says that its last frame is the last in its index.
  [[nodiscard]] std::uint64_t lost_chunks(bool ends_as_listed);
  /// For a container of timed packets, whose other tracks went on until `others_end_time`.
  [[nodiscard]] std::uint64_t lost_packets(std::int64_t others_end_time) const;

  [[nodiscard]] bool is_cut_short() const;
  /// The frames that would fit in the bytes which a file lacks, although its end is there.
  [[nodiscard]] std::uint64_t frames_in_missing_bytes() const;

private:
  [[nodiscard]] std::uint64_t frames_seen() const;
  [[nodiscard]] std::uint64_t frames_by_byte_count() const;

  const ContainerLayout& layout_;
  const RecentFrames& recent_;
  std::vector<std::uint8_t> bytes_; ///< As many of them as could be read again.
  std::uint64_t unexplained_ = 0;
  std::uint64_t missing_bytes_ = 0; ///< By how many bytes the file is shorter than it says.
  bool has_index_ = false;
};

} // namespace mjpegcl::input
