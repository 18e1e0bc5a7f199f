// The session description (RFC 8866) with which a camera answers DESCRIBE.
#pragma once

#include <mjpegcl/reader.hpp>

namespace mjpegcl::input {

/// RFC 3551, section 6, gives JPEG this payload type and this clock.
inline constexpr int jpeg_payload_type = 26;
inline constexpr int video_clock_rate = 90'000;

/// Zero where it is not known.
struct PictureSize {
  int width = 0;
  int height = 0;
};

struct JpegTrack {
  int payload_type = jpeg_payload_type;
  int clock_rate = video_clock_rate; ///< Timestamp units in a second.
  PictureSize size{};
  std::optional<Ratio> frame_rate{};
  /// The URLs that control this track and the whole session, absolute or relative. They may be
  /// empty (RFC 2326, appendix C.1.1).
  std::string control{};
  std::string session_control{};
};

/// The first video track that offers JPEG. Throws an Error about `name` if there is none.
JpegTrack find_jpeg_track(std::string_view description, const std::string& name);

} // namespace mjpegcl::input
