// Turns the sink pad's buffers into packets.
#pragma once

#include "handles.hpp"

#include <mjpegcl/probe.hpp>
#include <mjpegcl/splitter.hpp>
#include <mjpegcl/stream_parser.hpp>

namespace mjpegcl::gstreamer {

/// A packet that owns a reference to `buffer`.
Packet packet_of(GstBuffer* buffer);

/// Returns a parser for the frames that arrive with `caps`. The order of two fields in a buffer is
/// `asked`. If that is unknown, it is the order in the caps, or else top first as in jpegdec.
StreamParser parser_for(const GstVideoInfo& caps, GstVideoFieldOrder asked);

/// Returns the matrix that the caps state. It is ignored for a live source, because a camera's
/// matrix is only its driver's guess.
ColorMatrix matrix_of(const GstVideoCodecState& input, bool is_live);

/// Finds the frames of a stream that arrives in arbitrary pieces, such as filesrc's.
class Framer {
public:
  /// Moves the next whole frame from `adapter` to the element, as GstVideoDecoder's parse() does.
  GstFlowReturn parse(GstVideoDecoder* element, GstAdapter* adapter, bool at_end);
  /// Set while the element handles a frame that stands in for a lost one.
  [[nodiscard]] const std::optional<Loss>& loss() const { return loss_; }

private:
  void skip(GstAdapter* adapter, std::uint64_t bytes);

  Splitter splitter_;
  std::optional<Loss> loss_;
  std::optional<Packet> unsent_; ///< The rest of a loss of several frames.
  bool has_ended_ = false;
  // Offsets in the stream.
  std::uint64_t adapter_start_ = 0;
  std::uint64_t pushed_ = 0;
};

} // namespace mjpegcl::gstreamer
