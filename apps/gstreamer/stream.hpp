// What mjpegcldec does between start and stop.
#pragma once

#include "delivery_thread.hpp"
#include "formats.hpp"
#include "input.hpp"
#include "output_pad.hpp"

#include <mjpegcl/decoder.hpp>

#include <deque>

GST_DEBUG_CATEGORY_EXTERN(mjpegcl_debug);

namespace mjpegcl::gstreamer {

/// The element's properties.
struct Settings {
  Options options;
  GstVideoFieldOrder field_order = GST_VIDEO_FIELD_ORDER_UNKNOWN;
};

void post_error(GstVideoDecoder* element, const std::exception& error);

/// Used under the element's stream lock. Its functions throw what the library throws.
class Stream {
public:
  Stream(GstVideoDecoder* element, Settings settings);

  /// Takes new caps, after the frames that came under the old ones.
  void set_input(GstVideoCodecState* input);
  GstFlowReturn parse(GstAdapter* adapter, bool at_end);
  /// Takes a frame. On a live source it goes out before this returns, and else when it is ready.
  GstFlowReturn decode(Ref<GstVideoCodecFrame> frame);
  /// Sends out every frame that was taken.
  GstFlowReturn drain() { return deliver(true); }
  /// As drain(), at the end of the stream.
  GstFlowReturn finish();
  /// Drops every frame that was taken.
  void flush();

  OutputPad& output() { return output_; }

private:
  struct Pending {
    Ref<GstVideoCodecFrame> frame;
    Packet packet;
    std::optional<JpegProperties> jpeg{}; ///< Unset if the headers are unusable.
    std::optional<OutputChoice>
        choice{}; ///< What it was sent for. Unset if downstream takes nothing.
  };

  void learn_whether_live();
  GstFlowReturn deliver(bool all);
  bool deliver_while_idle() noexcept;
  bool restart_if_reconfigured();
  std::optional<OutputChoice> choice_for(const std::optional<JpegProperties>& jpeg);
  std::optional<Frame> receive(bool wait);
  GstFlowReturn drop(Ref<GstVideoCodecFrame> target, const Frame& failed);

  GstVideoDecoder* element_;
  Settings settings_;
  Framer framer_;
  StreamParser parser_;
  OutputPad output_;
  std::optional<bool> is_live_;
  bool has_prerolled_ = false; ///< Since the start or the last seek.
  bool has_decoded_ = false;
  bool has_dropped_ = false;

  GstFlowReturn idle_flow_ = GST_FLOW_OK; ///< From the courier's last push, for upstream to learn.

  /// Since downstream last changed its mind. Asking it takes longer than decoding a small frame.
  std::vector<std::pair<JpegProperties, std::optional<OutputChoice>>> choices_;
  std::deque<Pending> pending_; ///< Kept until they go out, so that they can be sent again.
  std::size_t sent_ = 0;        ///< How many of them the decoder has.
  std::unique_ptr<Decoder> decoder_;
  DeliveryThread delivery_thread_; ///< Last, so that it stops first.
};

} // namespace mjpegcl::gstreamer
