// Walks the markers of a stream, and says where each frame begins and ends. It keeps no bytes.
#pragma once

#include "jpeg/gap_watcher.hpp"
#include "jpeg/header_detection.hpp"

#include <vector>

namespace mjpegcl::jpeg {

/// Marks the stretches of `bytes` that hold a marker other than RSTn, so that a search can pass
/// over the rest. `marked` has been made for the first `searched` bytes already.
void mark_pages(Bytes bytes, std::size_t searched, std::vector<bool>& marked);

/// The part of the stream that is at hand.
struct StreamView {
  Bytes bytes{};
  std::uint64_t offset = 0;
  bool is_last = false;
  const std::vector<bool>* marked_pages = nullptr; ///< From mark_pages(), if there are any.
};

struct Extent {
  std::uint64_t offset = 0;
  std::size_t size = 0;
  std::uint64_t lost_frames = 0; ///< If not zero, they lost all of their headers and have no size.
};

class FrameFinder {
public:
  explicit FrameFinder(std::size_t max_frame_bytes) : max_frame_bytes_{max_frame_bytes} {}

  /// The next frame, or nothing if that takes more of the stream. `window` must start at or before
  /// needed_from(). A frame past the limit is cut off one byte past it.
  std::optional<Extent> next(const StreamView& view);

  /// The offset of the oldest byte that it may still look at, or name as part of a frame.
  [[nodiscard]] std::uint64_t needed_from() const { return frame_.begin.value_or(position_); }

private:
  /// CIPA DC-007: a photo's list of the previews and gain maps that follow it in its file.
  struct MpfIndex {
    std::uint64_t origin = 0;
    std::vector<std::uint8_t> index{};

    [[nodiscard]] bool lists(const Extent& extent) const;
  };

  enum class Place { between_frames, headers, scan };

  struct OpenFrame {
    Place place = Place::between_frames;
    std::optional<std::uint64_t> begin{}; ///< Unset while its bytes are of no use.
    bool is_confirmed = false;            ///< It showed a Sign, and is no accident in a trailer.
    bool is_past_limit = false;
    std::optional<std::uint64_t> segment_end{}; ///< Of the latest one.
    std::optional<std::uint64_t> scan_begin{};
    std::optional<std::uint64_t> stray_marker{}; ///< The first in its only scan.
    int components = 0;
    bool has_more_scans = false;
    MpfIndex mpf_index{};
  };

  std::optional<Extent> visit_marker(const StreamView& view, Lookahead& ahead);
  std::optional<Extent> visit_eoi(const StreamView& view, Lookahead& ahead);
  std::optional<Extent> visit_segment(const StreamView& view, Lookahead& ahead, SegmentKind kind);
  void note_segment(Lookahead& segment, SegmentKind kind);
  /// Ends the open frame, if there is one, at the cursor.
  std::optional<Extent> close(const StreamView& view);
  std::optional<Extent> enforce_limit();

  std::size_t max_frame_bytes_;
  std::uint64_t position_ = 0;
  std::uint64_t reread_bytes_ = 0;
  OpenFrame frame_;
  MpfIndex mpf_index_;
  GapWatcher gap_;
  std::optional<Extent> next_loss_; ///< Found together with the frame ahead of it.
};

} // namespace mjpegcl::jpeg
