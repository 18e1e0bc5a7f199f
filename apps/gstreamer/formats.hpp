// Which of GStreamer's video formats a frame is decoded to, and at what size.
#pragma once

#include "handles.hpp"

#include <mjpegcl/probe.hpp>

#include <optional>

namespace mjpegcl::gstreamer {

struct Format {
  GstVideoFormat video;
  PixelFormat pixels;

  bool operator==(const Format&) const = default;
};

/// The caps of the source pad's template.
Ref<GstCaps> all_output_caps();

/// All that the choice of an output depends on in a JPEG.
struct Source {
  explicit Source(const FrameInfo& info)
      : color_space{info.color_space}, sampling{info.sampling}, size{output_size(info, {})} {}
  bool operator==(const Source&) const = default;

  ColorSpace color_space;
  std::array<SamplingFactors, max_planes> sampling;
  Size size;
};

struct Choice {
  Format format;
  Size size;

  bool operator==(const Choice&) const = default;
};

/// Keeps the source's size if downstream takes that at all, and else comes as near as it may. The
/// format follows downstream's order, so that a converter there has nothing to do. Where that
/// leaves a choice, it is jpegdec's. Nothing if downstream takes no format that `source` can have.
std::optional<Choice> choose_output(const Source& source, GstCaps* downstream);

} // namespace mjpegcl::gstreamer
