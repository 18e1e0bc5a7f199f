// GStreamer's references, dropped when they leave scope.
#pragma once

#include <gst/video/video.h>

#include <memory>

namespace mjpegcl::gstreamer {

struct Unref {
  void operator()(GstCaps* caps) const { gst_caps_unref(caps); }
  void operator()(GstQuery* query) const { gst_query_unref(query); }
  void operator()(GstVideoCodecFrame* frame) const { gst_video_codec_frame_unref(frame); }
  void operator()(GstVideoCodecState* state) const { gst_video_codec_state_unref(state); }
};

template <typename Type>
using Ref = std::unique_ptr<Type, Unref>;

} // namespace mjpegcl::gstreamer
