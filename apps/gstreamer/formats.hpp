// Which of GStreamer's video formats a frame is decoded to.
#pragma once

#include "handles.hpp"

#include <mjpegcl/probe.hpp>

#include <optional>

namespace mjpegcl::gstreamer {

struct Format {
  GstVideoFormat video;
  PixelFormat pixels;
};

/// The caps of the source pad's template.
Ref<GstCaps> all_output_caps();

/// All that the choice of a format depends on in a JPEG.
struct Source {
  explicit Source(const FrameInfo& info) : color_space{info.color_space}, sampling{info.sampling} {}
  bool operator==(const Source&) const = default;

  ColorSpace color_space;
  std::array<SamplingFactors, max_planes> sampling;
};

/// Follows downstream's order, so that a converter there has nothing to do. Where that leaves a
/// choice, it is jpegdec's. Nothing if downstream takes no format that `source` can have.
std::optional<Format> choose_format(const Source& source, GstCaps* downstream);

} // namespace mjpegcl::gstreamer
