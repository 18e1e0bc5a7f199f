// Which of GStreamer's video formats a frame is decoded to, and at what size.
#pragma once

#include "handles.hpp"

#include <mjpegcl/probe.hpp>

#include <optional>

namespace mjpegcl::gstreamer {

struct VideoFormat {
  GstVideoFormat video;
  PixelFormat pixels;

  bool operator==(const VideoFormat&) const = default;
};

/// The caps of the source pad's template.
Ref<GstCaps> all_output_caps();

/// The properties of a JPEG that the choice of an output depends on.
struct JpegProperties {
  explicit JpegProperties(const FrameInfo& info)
      : color_space{info.color_space}, sampling{info.sampling}, size{output_size(info, {})} {}
  bool operator==(const JpegProperties&) const = default;

  ColorSpace color_space;
  std::array<SamplingFactors, max_planes> sampling;
  Size size;
};

struct OutputChoice {
  VideoFormat format;
  Size size;

  bool operator==(const OutputChoice&) const = default;
};

/// Keeps the JPEG's size if downstream accepts it, and otherwise takes the nearest size that it
/// does accept. Formats are tried in downstream's order of preference, so that a converter there
/// has nothing to do. Ties are broken as in jpegdec. Returns nothing if downstream accepts no
/// format that `jpeg` can be decoded to.
std::optional<OutputChoice> choose_output(const JpegProperties& jpeg, GstCaps* downstream);

} // namespace mjpegcl::gstreamer
