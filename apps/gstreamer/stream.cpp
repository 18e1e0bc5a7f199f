#include "stream.hpp"

#include <utility>

#define GST_CAT_DEFAULT mjpegcl_debug

namespace mjpegcl::gstreamer {
namespace {

/// A live source that states no frame rate is assumed to have this frame time, to report a latency.
constexpr GstClockTime usual_frame_time = GST_SECOND / 30;

} // namespace

void post_error(GstVideoDecoder* element, const std::exception& error) {
  GST_ELEMENT_ERROR(element, LIBRARY, FAILED, ("%s", error.what()), (nullptr));
}

Stream::Stream(GstVideoDecoder* element, Settings settings)
    : element_{element}, settings_{std::move(settings)}, output_{element},
      delivery_thread_{element, [this] { return deliver_while_idle(); }} {
  Options& options = settings_.options;
  options.held_frames_timeout = {}; // Downstream may never give buffers back: see receive().
  options.log_level = LogLevel::info;
  options.log = [element](LogLevel level, std::string_view message) {
    GST_CAT_LEVEL_LOG(mjpegcl_debug, level == LogLevel::info ? GST_LEVEL_INFO : GST_LEVEL_WARNING,
                      element, "%s", std::string{message}.c_str());
  };
}

void Stream::set_input(GstVideoCodecState* input) {
  drain(); // A failure to push is ignored here, since it will recur with the next frame.
  output_.set_input(input);
  parser_ = parser_for(input->info, settings_.field_order);
  is_live_.reset();
}

GstFlowReturn Stream::parse(GstAdapter* adapter, bool at_end) {
  return framer_.parse(element_, adapter, at_end);
}

GstFlowReturn Stream::decode(Ref<GstVideoCodecFrame> frame) {
  if (idle_flow_ != GST_FLOW_OK) {
    gst_video_decoder_release_frame(element_, frame.release());
    return std::exchange(idle_flow_, GST_FLOW_OK);
  }
  if (!is_live_) learn_whether_live();
  GST_VIDEO_CODEC_FRAME_SET_SYNC_POINT(frame.get());
  Packet packet = packet_of(frame->input_buffer);
  packet.loss = framer_.loss();
  if (output_.input() != nullptr) packet.matrix = matrix_of(*output_.input(), *is_live_);
  if (!parser_.complete(packet)) {
    gst_video_decoder_release_frame(element_, frame.release());
    return GST_FLOW_OK;
  }
  Pending& taken = pending_.emplace_back(Pending{std::move(frame), std::move(packet)});
  try {
    taken.jpeg.emplace(probe_packet(taken.packet));
  } catch (const Error& error) {
    // The decoder will fail this frame too, and it is dropped then.
    GST_DEBUG_OBJECT(element_, "%s", error.what());
  }
  // The first frame after a start or a seek is pushed at once, because the pipeline waits for it to
  // preroll.
  const GstFlowReturn flow = deliver(is_live_ == true || !has_prerolled_);
  if (flow == GST_FLOW_OK && !pending_.empty()) delivery_thread_.wake();
  return flow;
}

GstFlowReturn Stream::finish() {
  const GstFlowReturn flow =
      idle_flow_ != GST_FLOW_OK ? std::exchange(idle_flow_, GST_FLOW_OK) : drain();
  if (has_dropped_ && !has_decoded_) {
    throw Error{ErrorCode::invalid_data, "no frame of the stream could be decoded"};
  }
  return flow;
}

void Stream::flush() {
  if (decoder_) decoder_->reset();
  pending_.clear();
  sent_ = 0;
  idle_flow_ = GST_FLOW_OK;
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
  const GstVideoInfo* caps = output_.input() != nullptr ? &output_.input()->info : nullptr;
  const GstClockTime frame_time =
      caps != nullptr && caps->fps_n > 0
          ? gst_util_uint64_scale_int(GST_SECOND, caps->fps_d, caps->fps_n)
          : usual_frame_time;
  gst_video_decoder_set_latency(element_, frame_time, frame_time);
}

GstFlowReturn Stream::deliver(bool all) {
  while (!pending_.empty()) {
    restart_if_reconfigured();
    std::optional<Frame> frame = receive(all);
    if (!frame && decoder_) break;
    // Downstream may have asked for other caps while the frame was decoded.
    if (!frame || restart_if_reconfigured()) continue;

    Pending done = std::move(pending_.front());
    pending_.pop_front();
    --sent_;
    GstFlowReturn flow = GST_FLOW_OK;
    if (frame->status == Status::failed || !done.jpeg) {
      flow = drop(std::move(done.frame), *frame);
    } else if (!done.choice) {
      gst_video_decoder_release_frame(element_, done.frame.release());
      flow = negotiation_failure(element_);
    } else {
      has_prerolled_ = has_decoded_ = true;
      done.packet = {};
      flow = output_.push(std::move(done.frame), std::move(*frame), done.choice->format.video,
                          done.jpeg->size);
    }
    if (flow != GST_FLOW_OK) return flow;
  }
  return GST_FLOW_OK;
}

bool Stream::deliver_while_idle() noexcept {
  try {
    idle_flow_ = deliver(false);
  } catch (const std::exception& error) {
    post_error(element_, error);
    idle_flow_ = GST_FLOW_ERROR;
  }
  return idle_flow_ == GST_FLOW_OK && !pending_.empty();
}

/// Handles a reconfigure request. If the decoder has frames for an output that downstream no longer
/// wants, resets it so that they are sent again, and returns true.
bool Stream::restart_if_reconfigured() {
  if (!gst_pad_needs_reconfigure(element_->srcpad)) return false;
  choices_.clear();
  const auto is_still_wanted = [&](const Pending& sent) {
    return sent.choice == choice_for(sent.jpeg);
  };
  if (std::all_of(pending_.begin(), pending_.begin() + static_cast<std::ptrdiff_t>(sent_),
                  is_still_wanted))
    return false;
  decoder_->reset();
  sent_ = 0;
  return true;
}

std::optional<OutputChoice> Stream::choice_for(const std::optional<JpegProperties>& jpeg) {
  if (!jpeg) return std::nullopt;
  for (const auto& [known, choice] : choices_) {
    if (known == jpeg) return choice;
  }
  // This bounds the cache for a stream whose frames keep changing size.
  constexpr std::size_t most_choices = 16;
  if (choices_.size() == most_choices) choices_.clear();
  const Ref<GstCaps> downstream{gst_pad_peer_query_caps(element_->srcpad, nullptr)};
  return choices_.emplace_back(*jpeg, choose_output(*jpeg, downstream.get())).second;
}

/// Sends as many pending packets as the decoder has room for, and returns a frame if one is ready.
/// It waits for the frame if `wait` is set, or if some packets did not fit.
std::optional<Frame> Stream::receive(bool wait) {
  if (!decoder_) decoder_ = std::make_unique<Decoder>(settings_.options);
  for (; sent_ < pending_.size(); ++sent_) {
    Pending& next = pending_[sent_];
    next.choice = choice_for(next.jpeg);
    if (next.choice)
      next.packet.outputs = {{.format = next.choice->format.pixels, .size = next.choice->size}};
    if (!decoder_->send(next.packet)) break;
  }
  try {
    return wait || sent_ < pending_.size() ? decoder_->receive() : decoder_->try_receive();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::frames_held) throw;
    // Replace the decoder. The lent frames stay valid without it, and the new one has its whole
    // memory budget free.
    GST_INFO_OBJECT(element_, "downstream holds all of the decoder's memory; opening another");
    decoder_.reset();
    sent_ = 0;
    return std::nullopt;
  }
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
