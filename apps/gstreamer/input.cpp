#include "input.hpp"

#include <algorithm>
#include <utility>

namespace mjpegcl::gstreamer {
namespace {

class MappedBuffer {
public:
  explicit MappedBuffer(GstBuffer* buffer) : buffer_{buffer} {
    if (!gst_buffer_map(buffer, &map_, GST_MAP_READ)) {
      throw Error{ErrorCode::io, "an input buffer cannot be mapped"};
    }
    gst_buffer_ref(buffer);
  }
  MappedBuffer(const MappedBuffer&) = delete;
  ~MappedBuffer() {
    gst_buffer_unmap(buffer_, &map_);
    gst_buffer_unref(buffer_);
  }

  [[nodiscard]] Bytes bytes() const { return {map_.data, map_.size}; }

private:
  GstBuffer* buffer_;
  GstMapInfo map_{};
};

std::optional<FieldOrder> from_gstreamer(GstVideoFieldOrder order) {
  if (order == GST_VIDEO_FIELD_ORDER_UNKNOWN) return {};
  return order == GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST ? FieldOrder::bottom_first
                                                           : FieldOrder::top_first;
}

} // namespace

Packet packet_of(GstBuffer* buffer) {
  const auto mapped = std::make_shared<MappedBuffer>(buffer);
  return {.data = mapped->bytes(), .owner = mapped};
}

StreamParser parser_for(const GstVideoInfo& caps, GstVideoFieldOrder asked) {
  return StreamParser{
      {.height = caps.height, .field_order = from_gstreamer(GST_VIDEO_INFO_FIELD_ORDER(&caps))},
      from_gstreamer(asked)};
}

ColorMatrix matrix_of(const GstVideoCodecState& input, bool is_live) {
  // If the caps state no colorimetry, GstVideoInfo assumes BT.709 for every large picture. That
  // assumption must not count.
  const bool is_stated =
      gst_structure_has_field(gst_caps_get_structure(input.caps, 0), "colorimetry");
  return !is_live && is_stated && input.info.colorimetry.matrix == GST_VIDEO_COLOR_MATRIX_BT709
             ? ColorMatrix::bt709
             : ColorMatrix::bt601;
}

GstFlowReturn Framer::parse(GstVideoDecoder* element, GstAdapter* adapter, bool at_end) {
  // The base class also sets `at_end` between streams and at gaps. More data may follow, so the
  // framer starts afresh once it has passed everything on.
  if (has_ended_ && adapter_start_ == pushed_) *this = {};
  // The bytes stay in the adapter too, since the base class finds timestamps by their position.
  const std::uint64_t end = adapter_start_ + gst_adapter_available(adapter);
  if (end > pushed_) {
    const auto fresh = std::make_shared<std::vector<std::uint8_t>>(end - pushed_);
    gst_adapter_copy(adapter, fresh->data(), pushed_ - adapter_start_, fresh->size());
    splitter_.push(Splitter::Piece{*fresh, fresh});
    pushed_ = end;
  }
  std::optional<Packet> packet = unsent_ ? std::exchange(unsent_, std::nullopt) : splitter_.next();
  if (!packet && at_end) {
    splitter_.finish();
    has_ended_ = true;
    packet = splitter_.next();
  }
  if (!packet) {
    // Whatever lies further back than the largest frame is junk.
    const std::uint64_t held = end - adapter_start_;
    skip(adapter, at_end ? held : held - std::min<std::uint64_t>(held, Limits{}.max_packet_bytes));
    return GST_VIDEO_DECODER_FLOW_NEED_DATA;
  }

  skip(adapter, std::max(packet->tag, adapter_start_) - adapter_start_);
  const std::uint64_t size = std::min<std::uint64_t>(packet->data.size(), end - adapter_start_);
  gst_video_decoder_add_to_frame(element, static_cast<int>(size));
  adapter_start_ += size;
  loss_ = packet->loss;
  // The base class derives a raw stream's timestamps by counting frames, so a loss of several
  // frames is passed to it one frame at a time.
  if (loss_ && loss_->frames > 1) {
    unsent_ = packet;
    --unsent_->loss->frames;
  }
  const GstFlowReturn flow = gst_video_decoder_have_frame(element);
  loss_.reset();
  return flow;
}

void Framer::skip(GstAdapter* adapter, std::uint64_t bytes) {
  gst_adapter_flush(adapter, bytes);
  adapter_start_ += bytes;
}

} // namespace mjpegcl::gstreamer
