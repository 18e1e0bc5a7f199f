#include "output_pad.hpp"

#include <algorithm>

namespace mjpegcl::gstreamer {
namespace {

/// A frame that is lent downstream without a copy keeps its whole batch's memory alive, and that
/// memory may be pinned. So once downstream holds this many, it gets copies instead.
constexpr long most_loans = 16;

struct Loan {
  std::shared_ptr<Storage> pixels;
  std::shared_ptr<const void> count;
};

} // namespace

GstFlowReturn negotiation_failure(GstVideoDecoder* element) {
  return GST_PAD_IS_FLUSHING(element->srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
}

void OutputPad::set_input(GstVideoCodecState* input) {
  input_.reset(gst_video_codec_state_ref(input));
  shape_.reset();
}

GstFlowReturn OutputPad::push(Ref<GstVideoCodecFrame> target, Frame frame, GstVideoFormat format,
                              Size source_size) {
  // A resize to another height blends the fields.
  if (frame.height != source_size.height) frame.field_order = FieldOrder::progressive;
  const Shape shape{format,       {frame.width, frame.height},
                    source_size,  frame.range,
                    frame.matrix, frame.field_order};
  GstFlowReturn flow = GST_FLOW_OK;
  if ((shape != shape_ || gst_pad_needs_reconfigure(element_->srcpad)) && !negotiate(shape)) {
    flow = negotiation_failure(element_);
  } else if (target->output_buffer = lend(frame); target->output_buffer == nullptr) {
    flow = copy(frame, target.get());
  }
  if (flow != GST_FLOW_OK) {
    gst_video_decoder_release_frame(element_, target.release());
    return flow;
  }

  frame.storage.reset(); // Free the frame's memory now, because the push may block for a long time.
  if (frame.status == Status::damaged) {
    GST_VIDEO_CODEC_FRAME_FLAG_SET(target.get(), GST_VIDEO_CODEC_FRAME_FLAG_CORRUPTED);
    GST_BUFFER_FLAG_SET(target->output_buffer, GST_BUFFER_FLAG_CORRUPTED);
  }
  if (frame.field_order != FieldOrder::progressive) {
    GST_BUFFER_FLAG_SET(target->output_buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  }
  if (frame.field_order == FieldOrder::top_first) {
    GST_BUFFER_FLAG_SET(target->output_buffer, GST_VIDEO_BUFFER_FLAG_TFF);
  }
  return gst_video_decoder_finish_frame(element_, target.release());
}

bool OutputPad::negotiate(const Shape& shape) {
  const Ref<GstVideoCodecState> state{gst_video_decoder_set_output_state(
      element_, shape.format, shape.size.width, shape.size.height, input_.get())};
  if (!state) return false;
  GstVideoInfo& info = state->info;
  // The input's colorimetry is dropped. It describes the JPEG, and is often only a camera's guess.
  info.colorimetry = {};
  if (GST_VIDEO_INFO_IS_RGB(&info)) {
    info.colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_RGB;
    info.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  } else if (GST_VIDEO_INFO_IS_YUV(&info)) {
    // JFIF fixes the siting and the range, and says nothing of the transfer or the primaries.
    info.chroma_site = GST_VIDEO_CHROMA_SITE_JPEG;
    info.colorimetry.matrix = shape.matrix == ColorMatrix::bt709 ? GST_VIDEO_COLOR_MATRIX_BT709
                                                                 : GST_VIDEO_COLOR_MATRIX_BT601;
    info.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  }
  if (shape.range == Range::limited) info.colorimetry.range = GST_VIDEO_COLOR_RANGE_16_235;
  if (shape.field_order != FieldOrder::progressive) {
    info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    GST_VIDEO_INFO_FIELD_ORDER(&info) = shape.field_order == FieldOrder::top_first
                                            ? GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST
                                            : GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST;
  }
  if (shape.size != shape.source_size) keep_display_aspect(shape, info);
  shape_.reset();
  // The layout is read back from the caps, as downstream will read it, because interlacing can
  // change it.
  if (!gst_video_decoder_negotiate(element_) || !gst_video_info_from_caps(&info_, state->caps)) {
    return false;
  }
  shape_ = shape;
  return true;
}

/// Gives a resized picture the pixel aspect that undoes its stretching, or the nearest to that
/// which downstream takes.
void OutputPad::keep_display_aspect(const Shape& shape, GstVideoInfo& info) const {
  const auto [from, to] = std::pair{shape.source_size, shape.size};
  gst_util_fraction_multiply(info.par_n, info.par_d, from.width * to.height, from.height * to.width,
                             &info.par_n, &info.par_d);
  const Ref<GstCaps> sized{gst_caps_new_simple("video/x-raw", "width", G_TYPE_INT, to.width,
                                               "height", G_TYPE_INT, to.height, nullptr)};
  const Ref<GstCaps> downstream{gst_pad_peer_query_caps(element_->srcpad, sized.get())};
  if (gst_caps_get_size(downstream.get()) == 0) return;
  const Ref<GstCaps> preferred{gst_caps_copy_nth(downstream.get(), 0)};
  GstStructure* allowed = gst_caps_get_structure(preferred.get(), 0);
  constexpr const char* aspect = "pixel-aspect-ratio";
  if (!gst_structure_has_field(allowed, aspect)) return;
  gst_structure_fixate_field_nearest_fraction(allowed, aspect, info.par_n, info.par_d);
  gst_structure_get_fraction(allowed, aspect, &info.par_n, &info.par_d);
}

GstBuffer* OutputPad::lend(Frame& frame) {
  if (loans_.use_count() > most_loans) return nullptr;

  const std::uint8_t* start = frame.planes[0].data; // The planes follow each other in one buffer.
  std::array<gsize, GST_VIDEO_MAX_PLANES> offsets{};
  std::array<gint, GST_VIDEO_MAX_PLANES> strides{};
  gsize size = 0;
  bool is_default_layout = true;
  for (std::size_t index = 0; index < frame.plane_count; ++index) {
    const Plane& plane = frame.planes[index];
    offsets[index] = plane.data - start;
    strides[index] = static_cast<gint>(plane.pitch);
    size = offsets[index] + plane.pitch * plane.height;
    is_default_layout &=
        offsets[index] == info_.offset[index] && strides[index] == info_.stride[index];
  }
  // Some elements check a buffer's size against the default layout's, even if they read the
  // GstVideoMeta.
  if (takes_any_layout_ ? size < info_.size : !is_default_layout || size != info_.size) {
    return nullptr;
  }

  GstBuffer* buffer =
      gst_buffer_new_wrapped_full(GST_MEMORY_FLAG_READONLY, const_cast<std::uint8_t*>(start), size,
                                  0, size, new Loan{std::move(frame.storage), loans_},
                                  [](gpointer loan) { delete static_cast<Loan*>(loan); });
  gst_buffer_add_video_meta_full(buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT(&info_),
                                 frame.width, frame.height, frame.plane_count, offsets.data(),
                                 strides.data());
  return buffer;
}

GstFlowReturn OutputPad::copy(const Frame& frame, GstVideoCodecFrame* target) {
  const GstFlowReturn flow = gst_video_decoder_allocate_output_frame(element_, target);
  if (flow != GST_FLOW_OK) return flow;
  GstVideoFrame mapped;
  if (!gst_video_frame_map(&mapped, &info_, target->output_buffer, GST_MAP_WRITE)) {
    throw Error{ErrorCode::out_of_memory, "an output buffer cannot be mapped"};
  }
  for (std::size_t index = 0; index < frame.plane_count; ++index) {
    auto* row = static_cast<std::uint8_t*>(mapped.data[index]);
    for (int y = 0; y < frame.planes[index].height; ++y, row += mapped.info.stride[index]) {
      std::ranges::copy(frame.planes[index].row(y), row);
    }
  }
  gst_video_frame_unmap(&mapped);
  return GST_FLOW_OK;
}

} // namespace mjpegcl::gstreamer
