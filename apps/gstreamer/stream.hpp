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

/// Call it only with the element's stream lock held. Its functions throw what the library throws.
class Stream {
public:
  Stream(GstVideoDecoder* element, Settings settings);

  /// Takes new caps, after the frames that came under the old ones.
  void set_input(GstVideoCodecState* input);
  GstFlowReturn parse(GstAdapter* adapter, bool at_end);
  /// Takes a frame. With a live source, the frame is pushed before this returns. Otherwise it is
  /// pushed when it is ready.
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
        /// The output that the decoder was asked for. Unset if downstream accepts no format.
        choice{};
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
  /// Whether a frame has been pushed since the start or the last seek.
  bool has_prerolled_ = false;
  bool has_decoded_ = false;
  bool has_dropped_ = false;

  /// The result of the delivery thread's last push, which is returned to upstream on its next call.
  GstFlowReturn idle_flow_ = GST_FLOW_OK;

  /// Caches the choices since downstream last asked to reconfigure. Querying its caps takes longer
  /// than decoding a small frame.
  std::vector<std::pair<JpegProperties, std::optional<OutputChoice>>> choices_;
  /// Frames stay here until they are pushed, so that they can be sent to the decoder again.
  std::deque<Pending> pending_;
  std::size_t sent_ = 0; ///< How many of them the decoder has.
  std::unique_ptr<Decoder> decoder_;
  /// This comes last, so that its thread stops before the other members are destroyed.
  DeliveryThread delivery_thread_;
};

} // namespace mjpegcl::gstreamer
