// Walks the markers of a stream, and says where each frame begins and ends. It keeps no bytes.
#pragma once

#include "jpeg/gap_watcher.hpp"
#include "jpeg/header_detection.hpp"

#include <vector>

namespace mjpegcl::jpeg {

/// Divides `bytes` into pages, and marks each page that holds a marker other than RSTn, so that a
/// search can skip the others. `marked` already covers the first `searched` bytes.
void mark_pages(Bytes bytes, std::size_t searched, std::vector<bool>& marked);

/// The part of the stream that is in memory. `offset` is where it begins in the stream.
struct StreamView {
  Bytes bytes{};
  std::uint64_t offset = 0;
  bool is_last = false;
  const std::vector<bool>* marked_pages = nullptr; ///< From mark_pages(), if there are any.
};

struct Extent {
  std::uint64_t offset = 0;
  std::size_t size = 0;
  /// If this is not zero, the extent has no size: it stands for this many frames that lost all of
  /// their headers.
  std::uint64_t lost_frames = 0;
};

class FrameFinder {
public:
  explicit FrameFinder(std::size_t max_frame_bytes) : max_frame_bytes_{max_frame_bytes} {}

  /// Returns the next frame, or nothing if more of the stream is needed. `view` must start at or
  /// before needed_from(). A frame that exceeds the size limit is cut off one byte past the limit.
  std::optional<Extent> next(const StreamView& view);

  /// The offset of the oldest byte that the finder may still read, or return as part of a frame.
  [[nodiscard]] std::uint64_t needed_from() const { return frame_.begin.value_or(position_); }

private:
  /// The index of the Multi-Picture Format (CIPA DC-007). It lists the previews and gain maps that
  /// follow a photo in its file, which are not frames.
  struct MpfIndex {
    std::uint64_t origin = 0;
    std::vector<std::uint8_t> index{};

    [[nodiscard]] bool lists(const Extent& extent) const;
  };

  enum class Place { between_frames, headers, scan };

  struct OpenFrame {
    Place place = Place::between_frames;
    std::optional<std::uint64_t> begin{}; ///< Unset while the frame's bytes need not be kept.
    /// True once a recognised segment has shown that this is a frame, and not a chance SOI in a
    /// trailer.
    bool is_confirmed = false;
    bool is_past_limit = false;
    std::optional<std::uint64_t> segment_end{}; ///< Where the latest segment ended.
    std::optional<std::uint64_t> scan_begin{};
    /// The first unexpected marker in the scan, if the frame has only one scan.
    std::optional<std::uint64_t> stray_marker{};
    int components = 0;
    bool has_more_scans = false;
    MpfIndex mpf_index{};
  };

  std::optional<Extent> visit_marker(const StreamView& view, Lookahead& ahead);
  std::optional<Extent> visit_eoi(const StreamView& view, Lookahead& ahead);
  std::optional<Extent> visit_segment(const StreamView& view, Lookahead& ahead, SegmentKind kind);
  void note_segment(Lookahead& segment, SegmentKind kind);
  /// Ends the open frame, if there is one, at `position_`.
  std::optional<Extent> close(const StreamView& view);
  std::optional<Extent> enforce_limit();

  std::size_t max_frame_bytes_;
  std::uint64_t position_ = 0;
  std::uint64_t reread_bytes_ = 0;
  OpenFrame frame_;
  MpfIndex mpf_index_;
  GapWatcher gap_;
  /// A loss that was found together with the frame before it, and is returned next.
  std::optional<Extent> next_loss_;
};

} // namespace mjpegcl::jpeg
