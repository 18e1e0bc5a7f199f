// How a video's pictures are to be shown, once an output has turned and resized them.
#pragma once

#include <mjpegcl/reader.hpp>

namespace mjpegcl::cli {

struct Presentation {
  std::optional<Ratio> pixel_aspect{};
  FieldOrder field_order = FieldOrder::progressive;
};

/// For the default output of `options`. The pixel aspect keeps the shape of what the picture shows,
/// as FFmpeg's scaler does. If the packet cannot be decoded, this is what the stream says.
Presentation presentation_of(const Packet& packet, const StreamInfo& stream,
                             const Options& options);

} // namespace mjpegcl::cli
