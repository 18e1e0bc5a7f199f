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

/// All that the choice of an output depends on in a JPEG.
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

/// Keeps the source's size if downstream takes that at all, and else comes as near as it may. The
/// format follows downstream's order, so that a converter there has nothing to do. Where that
/// leaves a choice, it is jpegdec's. Nothing if downstream takes no format that `source` can have.
std::optional<OutputChoice> choose_output(const JpegProperties& jpeg, GstCaps* downstream);

} // namespace mjpegcl::gstreamer
