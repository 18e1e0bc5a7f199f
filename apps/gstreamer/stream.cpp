#include "stream.hpp"

#include <utility>

#define GST_CAT_DEFAULT mjpegcl_debug

namespace mjpegcl::gstreamer {
namespace {

/// For the latency of a live source that states no frame rate.
constexpr GstClockTime usual_frame_time = GST_SECOND / 30;

} // namespace

Stream::Stream(GstVideoDecoder* element, Settings settings)
    : element_{element}, settings_{std::move(settings)}, output_{element} {
  Options& options = settings_.options;
  options.held_frames_timeout = {}; // Downstream may never give buffers back: see receive().
  options.log_level = LogLevel::info;
  options.log = [element](LogLevel level, std::string_view message) {
    GST_CAT_LEVEL_LOG(mjpegcl_debug, level == LogLevel::info ? GST_LEVEL_INFO : GST_LEVEL_WARNING,
                      element, "%s", std::string{message}.c_str());
  };
}

void Stream::set_input(GstVideoCodecState* input) {
  drain(); // A failure to push will come again with the next frame.
  output_.set_input(input);
  parser_ = parser_for(input->info, settings_.field_order);
  is_live_.reset();
}

GstFlowReturn Stream::parse(GstAdapter* adapter, bool at_end) {
  return framer_.parse(element_, adapter, at_end);
}

GstFlowReturn Stream::decode(Ref<GstVideoCodecFrame> frame) {
  if (!is_live_) learn_whether_live();
  GST_VIDEO_CODEC_FRAME_SET_SYNC_POINT(frame.get());
  Packet packet = packet_of(frame->input_buffer);
  packet.loss = framer_.loss();
  if (!parser_.complete(packet)) {
    gst_video_decoder_release_frame(element_, frame.release());
    return GST_FLOW_OK;
  }
  Pending& taken = pending_.emplace_back(Pending{std::move(frame), std::move(packet)});
  try {
    taken.source.emplace(probe(taken.packet.data));
  } catch (const Error& error) {
    GST_DEBUG_OBJECT(element_, "%s", error.what()); // The decoder fails it too, in its turn.
  }
  // The first frame after a start or a seek is not held up: the pipeline is waiting for it.
  return deliver(is_live_ == true || !has_prerolled_);
}

GstFlowReturn Stream::finish() {
  const GstFlowReturn flow = drain();
  if (has_dropped_ && !has_decoded_) {
    throw Error{ErrorCode::invalid_data, "no frame of the stream could be decoded"};
  }
  return flow;
}

void Stream::flush() {
  if (decoder_) decoder_->reset();
  pending_.clear();
  sent_ = 0;
  framer_ = {};
  has_prerolled_ = false;
}

void Stream::learn_whether_live() {
  const Ref<GstQuery> query{gst_query_new_latency()};
  gboolean live = FALSE;
  if (gst_pad_peer_query(element_->sinkpad, query.get())) {
    gst_query_parse_latency(query.get(), &live, nullptr, nullptr);
  }
  is_live_ = live != FALSE;
  if (!live) return;
  const GstVideoInfo* caps = output_.input();
  const GstClockTime frame_time =
      caps != nullptr && caps->fps_n > 0
          ? gst_util_uint64_scale_int(GST_SECOND, caps->fps_d, caps->fps_n)
          : usual_frame_time;
  gst_video_decoder_set_latency(element_, frame_time, frame_time);
}

GstFlowReturn Stream::deliver(bool all) {
  while (!pending_.empty()) {
    follow_downstream(pending_.front());
    if (source_ && !format_) return negotiation_failure(element_);
    std::optional<Frame> frame = receive(all);
    if (!frame && decoder_) break;
    follow_downstream(pending_.front()); // It may have changed its mind meanwhile.
    if (!frame || !decoder_) continue;

    Ref<GstVideoCodecFrame> target = std::move(pending_.front().frame);
    pending_.pop_front();
    --sent_;
    GstFlowReturn flow = GST_FLOW_OK;
    if (frame->status == Status::failed || !format_) {
      flow = drop(std::move(target), *frame);
    } else {
      has_prerolled_ = has_decoded_ = true;
      flow = output_.push(std::move(target), std::move(*frame), format_->video);
    }
    if (flow != GST_FLOW_OK) return flow;
  }
  return GST_FLOW_OK;
}

/// A decoder has one pixel format, so another format takes another decoder.
void Stream::follow_downstream(const Pending& next) {
  if (!next.source) return;
  if (format_ && next.source == source_ && !gst_pad_needs_reconfigure(element_->srcpad)) return;
  const Ref<GstCaps> downstream{gst_pad_peer_query_caps(element_->srcpad, nullptr)};
  source_ = next.source;
  format_ = choose_format(*next.source, downstream.get());
  if (format_ && format_->pixels == settings_.options.format) return;
  if (format_) settings_.options.format = format_->pixels;
  drop_decoder();
}

/// Sends what the decoder has room for. If that is not all, waits for a frame regardless.
std::optional<Frame> Stream::receive(bool wait) {
  if (!decoder_) decoder_ = std::make_unique<Decoder>(settings_.options);
  while (sent_ < pending_.size() && decoder_->send(pending_[sent_].packet)) ++sent_;
  try {
    return wait || sent_ < pending_.size() ? decoder_->receive() : decoder_->try_receive();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::frames_held) throw;
    // Lent frames outlive their decoder, and the next one has a whole budget again.
    GST_INFO_OBJECT(element_, "downstream holds all of the decoder's memory; opening another");
    drop_decoder();
    return std::nullopt;
  }
}

void Stream::drop_decoder() {
  decoder_.reset();
  sent_ = 0;
}

GstFlowReturn Stream::drop(Ref<GstVideoCodecFrame> target, const Frame& failed) {
  if (failed.error == ErrorCode::device_failure) throw Error{failed.error, failed.reason};
  const guint32 number = target->system_frame_number;
  gst_video_decoder_drop_frame(element_, target.release());
  const char* reason = failed.reason.c_str();
  if (!std::exchange(has_dropped_, true)) {
    GST_ELEMENT_WARNING(element_, STREAM, DECODE, ("Frame %u was dropped: %s", number, reason),
                        ("Later ones are only logged."));
  }
  GstFlowReturn flow = GST_FLOW_OK;
  GST_VIDEO_DECODER_ERROR(element_, 1, STREAM, DECODE, ("Frame %u: %s", number, reason), (nullptr),
                          flow);
  return flow;
}

} // namespace mjpegcl::gstreamer
