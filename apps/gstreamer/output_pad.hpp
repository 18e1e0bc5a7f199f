// Pushes decoded frames through the source pad, and negotiates its caps.
#pragma once

#include "handles.hpp"

#include <mjpegcl/frame.hpp>

#include <optional>

namespace mjpegcl::gstreamer {

/// Call it only with the element's stream lock held.
class OutputPad {
public:
  explicit OutputPad(GstVideoDecoder* element) : element_{element} {}

  /// The frame rate and the pixel aspect of later frames come from `input`.
  void set_input(GstVideoCodecState* input);
  [[nodiscard]] const GstVideoCodecState* input() const { return input_.get(); }

  /// Whether downstream reads strides and offsets from a GstVideoMeta.
  void set_takes_any_layout(bool takes) { takes_any_layout_ = takes; }

  /// Pushes `frame` downstream as the picture of `target`, and first negotiates new caps if it
  /// needs them. `source_size` is the picture's size before resizing.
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
  GstVideoInfo info_{};        ///< The default layout for those caps.
  bool takes_any_layout_ = false;
  /// Each lent buffer holds a copy of this pointer, so its use count shows how many are out.
  std::shared_ptr<const void> loans_ = std::make_shared<char>();
};

/// What to return when no caps could be agreed on.
GstFlowReturn negotiation_failure(GstVideoDecoder* element);

} // namespace mjpegcl::gstreamer
