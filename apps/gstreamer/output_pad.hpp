// The way from a decoded frame to the source pad.
#pragma once

#include "handles.hpp"

#include <mjpegcl/frame.hpp>

#include <optional>

namespace mjpegcl::gstreamer {

/// Used under the element's stream lock.
class OutputPad {
public:
  explicit OutputPad(GstVideoDecoder* element) : element_{element} {}

  /// The frame rate and the pixel aspect of later frames come from `input`.
  void set_input(GstVideoCodecState* input);
  [[nodiscard]] const GstVideoCodecState* input() const { return input_.get(); }

  /// Whether downstream reads strides and offsets from a GstVideoMeta.
  void set_takes_any_layout(bool takes) { takes_any_layout_ = takes; }

  /// Sends `frame` downstream as the picture of `target`, after new caps if it needs them.
  /// `source_size` is the picture's before it was resized.
  GstFlowReturn push(Ref<GstVideoCodecFrame> target, Frame frame, GstVideoFormat format,
                     Size source_size);

private:
  struct Shape {
    GstVideoFormat format;
    Size size;
    Size source_size;
    Range range;
    ColorMatrix matrix;
    FieldOrder field_order;

    bool operator==(const Shape&) const = default;
  };

  bool negotiate(const Shape& shape);
  void keep_display_aspect(const Shape& shape, GstVideoInfo& info) const;
  /// A buffer around the frame's own memory, or null if the frame has to be copied.
  GstBuffer* lend(Frame& frame);
  GstFlowReturn copy(const Frame& frame, GstVideoCodecFrame* target);

  GstVideoDecoder* element_;
  Ref<GstVideoCodecState> input_;
  std::optional<Shape> shape_; ///< What the current caps say.
  GstVideoInfo info_{};        ///< Their default layout.
  bool takes_any_layout_ = false;
  std::shared_ptr<const void> loans_ = std::make_shared<char>(); ///< Each lent buffer has a copy.
};

/// What to return when no caps could be agreed on.
GstFlowReturn negotiation_failure(GstVideoDecoder* element);

} // namespace mjpegcl::gstreamer
