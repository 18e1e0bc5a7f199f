// Identifies an input by its first bytes.
#pragma once

#include "input/byte_stream.hpp"

namespace mjpegcl::input {

struct Format {
  std::string_view title;   ///< For messages, with its article.
  const char* demuxer = {}; ///< libavformat's name for it; null if it is refused.
};

/// Returns nothing if no signature matches, which leaves the input to the splitter. A raw stream
/// may start anywhere in a frame, so it has no signature.
std::optional<Format> sniff(ByteStream& stream);

bool starts_as_jpeg(ByteStream& stream);
/// True for a JPEG or a multipart body.
bool starts_as_raw_stream(ByteStream& stream);

} // namespace mjpegcl::input
