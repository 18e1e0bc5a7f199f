// Tells real headers from bytes that only look like markers, in a stream that may be broken.
#pragma once

#include <mjpegcl/types.hpp>

#include <optional>

namespace mjpegcl::jpeg {

/// The bytes from a marker onwards. The class records whether a caller has asked for bytes that
/// have not arrived yet, because a decision that was made without them may still change.
class Lookahead {
public:
  /// `is_last`: the stream ends with these bytes.
  Lookahead(Bytes bytes, bool is_last) : bytes_{bytes}, is_last_{is_last} {}

  bool has(std::size_t count) {
    needs_more_data_ = needs_more_data_ || (count > bytes_.size() && !is_last_);
    return count <= bytes_.size();
  }
  /// True if `text` stands at `at`.
  bool holds(std::size_t at, std::string_view text);
  /// Where the segment whose marker is at `at` claims to end.
  std::size_t segment_end(std::size_t at);

  [[nodiscard]] bool needs_more_data() const { return needs_more_data_; }
  [[nodiscard]] Bytes bytes() const { return bytes_; }
  std::uint8_t operator[](std::size_t at) const { return bytes_[at]; }

private:
  Bytes bytes_;
  bool is_last_;
  bool needs_more_data_ = false;
};

/// The kinds of marker segment whose first bytes are too regular to occur by chance. `identifier`
/// is an APP0 or APP1 segment that is named JFIF, AVI1 or Exif.
enum class SegmentKind { none, identifier, quantization, frame_header, scan_header };

/// Returns the kind of segment that the marker at `at` begins, or `none` if it is not recognised.
SegmentKind recognize_segment(Lookahead& ahead, std::size_t at = 0);

/// True for the markers whose segments may come before a scan's data.
bool is_header_marker(std::uint8_t code);

/// True if the marker at `at` is an SOI that is followed by headers or by another SOI.
bool starts_frame(Lookahead& ahead, std::size_t at = 0);

/// True if `ahead` begins with an SOI and the marker of a header segment. The stream may end in the
/// middle of that marker.
bool opens_headers(Lookahead& ahead);

/// `ahead` begins with a segment. If that segment is truncated, so that the next frame starts
/// within the length that it claims, returns where that frame starts.
std::optional<std::size_t> find_truncation(Lookahead& ahead);

/// The most bytes that a multipart boundary and its header lines are taken to have.
inline constexpr std::size_t longest_boundary = 2048;

/// How many bytes at the end of a frame with no EOI are a multipart boundary and its header lines.
std::size_t trailing_boundary(Bytes frame);

} // namespace mjpegcl::jpeg
