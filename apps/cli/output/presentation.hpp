// How a video's pictures are to be shown, once an output has turned and resized them.
#pragma once

#include <mjpegcl/reader.hpp>

namespace mjpegcl::cli {

struct Presentation {
  std::optional<Ratio> pixel_aspect{};
  FieldOrder field_order = FieldOrder::progressive;
};

/// Returns the presentation for the default output of `options`. The pixel aspect is adjusted so
/// that resizing does not distort the displayed picture, as in FFmpeg's scaler. If the packet
/// cannot be decoded, the stream's own values are returned.
Presentation presentation_of(const Packet& packet, const StreamInfo& stream,
                             const Options& options);

} // namespace mjpegcl::cli
