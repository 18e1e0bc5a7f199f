// The way from the sink pad to a packet.
#pragma once

#include "handles.hpp"

#include <mjpegcl/probe.hpp>
#include <mjpegcl/splitter.hpp>

namespace mjpegcl::gstreamer {

/// A packet that owns a reference to `buffer`.
Packet packet_of(GstBuffer* buffer);

/// A JPEG of half the height that the caps state is the first of two fields. Their order is
/// `forced` unless that is unknown, else the caps', else top first as in jpegdec.
FieldOrder field_order_of(const FrameInfo& jpeg, const GstVideoInfo* caps,
                          GstVideoFieldOrder forced);

/// Finds the frames of a stream that arrives in arbitrary pieces, such as filesrc's.
class Framer {
public:
  /// Moves the next whole frame from `adapter` to the element, as GstVideoDecoder's parse() does.
  GstFlowReturn parse(GstVideoDecoder* element, GstAdapter* adapter, bool at_end);

private:
  void skip(GstAdapter* adapter, std::uint64_t bytes);

  Splitter splitter_;
  bool has_ended_ = false;
  // Offsets in the stream.
  std::uint64_t adapter_start_ = 0;
  std::uint64_t pushed_ = 0;
};

} // namespace mjpegcl::gstreamer
