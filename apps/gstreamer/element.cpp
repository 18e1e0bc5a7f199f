// mjpegcldec as a GObject: its properties, its pads, and the calls that GstVideoDecoder makes.
#include "stream.hpp"

#include <mutex>

GST_DEBUG_CATEGORY(mjpegcl_debug);

using namespace mjpegcl;
using namespace mjpegcl::gstreamer;

namespace {

struct State {
  std::mutex mutex; ///< Guards `settings`.
  Settings settings;
  std::unique_ptr<Stream> stream; ///< Exists from start() to stop().
};

struct MjpegclDec {
  GstVideoDecoder parent;
  State* state;
};

struct MjpegclDecClass {
  GstVideoDecoderClass parent;
};

G_DEFINE_TYPE(MjpegclDec, mjpegcl_dec, GST_TYPE_VIDEO_DECODER) // NOLINT: GLib's code.

State& state_of(gpointer element) {
  return *static_cast<MjpegclDec*>(element)->state;
}

GstVideoDecoderClass& base_class() {
  return *GST_VIDEO_DECODER_CLASS(mjpegcl_dec_parent_class);
}

/// Runs `work` on the stream. An exception becomes an error on the bus.
template <typename Work>
GstFlowReturn guarded(GstVideoDecoder* element, Work work) noexcept {
  try {
    const std::unique_ptr<Stream>& stream = state_of(element).stream;
    if (!stream) return GST_FLOW_FLUSHING;
    if constexpr (std::is_void_v<decltype(work(*stream))>) {
      work(*stream);
      return GST_FLOW_OK;
    } else {
      return work(*stream);
    }
  } catch (const std::exception& error) {
    post_error(element, error);
    return GST_FLOW_ERROR;
  }
}

gboolean start(GstVideoDecoder* element) {
  State& state = state_of(element);
  const std::scoped_lock lock{state.mutex};
  state.stream = std::make_unique<Stream>(element, state.settings);
  return TRUE;
}

gboolean stop(GstVideoDecoder* element) {
  state_of(element).stream.reset();
  return TRUE;
}

gboolean set_format(GstVideoDecoder* element, GstVideoCodecState* input) {
  return guarded(element, [&](Stream& stream) { stream.set_input(input); }) == GST_FLOW_OK;
}

GstFlowReturn parse(GstVideoDecoder* element, GstVideoCodecFrame*, GstAdapter* adapter,
                    gboolean at_end) {
  return guarded(element, [&](Stream& stream) { return stream.parse(adapter, at_end != FALSE); });
}

GstFlowReturn handle_frame(GstVideoDecoder* element, GstVideoCodecFrame* frame) {
  Ref<GstVideoCodecFrame> owned{frame};
  return guarded(element, [&](Stream& stream) { return stream.decode(std::move(owned)); });
}

GstFlowReturn drain(GstVideoDecoder* element) {
  return guarded(element, [](Stream& stream) { return stream.drain(); });
}

GstFlowReturn finish(GstVideoDecoder* element) {
  return guarded(element, [](Stream& stream) { return stream.finish(); });
}

gboolean flush(GstVideoDecoder* element) {
  return guarded(element, [](Stream& stream) { stream.flush(); }) == GST_FLOW_OK;
}

void drain_outside_lock(GstVideoDecoder* element) {
  GST_VIDEO_DECODER_STREAM_LOCK(element);
  drain(element);
  GST_VIDEO_DECODER_STREAM_UNLOCK(element);
}

gboolean sink_event(GstVideoDecoder* element, GstEvent* event) {
  const GstEventType type = GST_EVENT_TYPE(event);
  // Pending frames go out first, so that a gap event does not overtake them, and a later segment
  // does not clip them.
  if (type == GST_EVENT_GAP || type == GST_EVENT_SEGMENT) drain_outside_lock(element);
  if (type == GST_EVENT_SEGMENT) {
    // Demuxers and cameras send one frame in each buffer, with segments in time. Plain sources have
    // segments in bytes, and their streams must be split into frames.
    const GstSegment* segment = nullptr;
    gst_event_parse_segment(event, &segment);
    gst_video_decoder_set_packetized(element, segment->format == GST_FORMAT_TIME);
  }
  return base_class().sink_event(element, event);
}

gboolean sink_query(GstVideoDecoder* element, GstQuery* query) {
  if (GST_QUERY_TYPE(query) == GST_QUERY_DRAIN) drain_outside_lock(element);
  return base_class().sink_query(element, query);
}

gboolean decide_allocation(GstVideoDecoder* element, GstQuery* query) {
  const bool has_meta = gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  guarded(element, [&](Stream& stream) { stream.output().set_takes_any_layout(has_meta); });
  return base_class().decide_allocation(element, query);
}

enum Property : guint { device = 1, route, threads, memory_budget, field_order };

void set_property(GObject* object, guint id, const GValue* value, GParamSpec* spec) {
  const std::scoped_lock lock{state_of(object).mutex};
  Settings& settings = state_of(object).settings;
  switch (id) {
  case device: {
    const char* text = g_value_get_string(value);
    settings.options.device = text != nullptr ? text : Options{}.device;
    break;
  }
  case route: settings.options.route = static_cast<Route>(g_value_get_enum(value)); break;
  case threads: settings.options.threads = g_value_get_int(value); break;
  case memory_budget: settings.options.memory_budget = g_value_get_uint64(value); break;
  case field_order:
    settings.field_order = static_cast<GstVideoFieldOrder>(g_value_get_enum(value));
    break;
  default: G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
  }
}

void get_property(GObject* object, guint id, GValue* value, GParamSpec* spec) {
  const std::scoped_lock lock{state_of(object).mutex};
  const Settings& settings = state_of(object).settings;
  switch (id) {
  case device: g_value_set_string(value, settings.options.device.c_str()); break;
  case route: g_value_set_enum(value, static_cast<gint>(settings.options.route)); break;
  case threads: g_value_set_int(value, settings.options.threads); break;
  case memory_budget: g_value_set_uint64(value, settings.options.memory_budget); break;
  case field_order: g_value_set_enum(value, settings.field_order); break;
  default: G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
  }
}

void install_properties(GObjectClass* type) {
  static const std::array<GEnumValue, 5> routes{
      {{static_cast<gint>(Route::automatic), "The fastest for the device", "auto"},
       {static_cast<gint>(Route::host), "CPU threads, then kernels", "host"},
       {static_cast<gint>(Route::device), "Kernels for everything", "device"},
       {static_cast<gint>(Route::libjpeg), "CPU threads, with libjpeg-turbo", "libjpeg"}}};
  const auto flags = static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
                                              GST_PARAM_MUTABLE_READY);
  const auto install = [&](Property id, GParamSpec* spec) {
    g_object_class_install_property(type, id, spec);
  };
  install(device,
          g_param_spec_string("device", "Device",
                              "auto, gpu, cpu, or an index from `mjpegcl devices`", "auto", flags));
  install(route,
          g_param_spec_enum("route", "Route", "How the CPU and the device share the work",
                            g_enum_register_static("MjpegclRoute", routes.data()), 0, flags));
  install(threads,
          g_param_spec_int("threads", "Threads", "CPU threads (0: one a core)", 0, 1024, 0, flags));
  install(memory_budget, g_param_spec_uint64("memory-budget", "Memory budget",
                                             "The most bytes in a decoder's buffers (0: automatic)",
                                             0, G_MAXSIZE, 0, flags));
  install(field_order,
          g_param_spec_enum("field-order", "Field order",
                            "Of two JPEGs in one buffer (unknown: the caps', else top first)",
                            GST_TYPE_VIDEO_FIELD_ORDER, GST_VIDEO_FIELD_ORDER_UNKNOWN, flags));
}

void mjpegcl_dec_init(MjpegclDec* self) {
  self->state = new State;
  gst_video_decoder_set_use_default_pad_acceptcaps(&self->parent, TRUE);
  GST_PAD_SET_ACCEPT_TEMPLATE(self->parent.sinkpad);
}

void finalize(GObject* object) {
  delete &state_of(object);
  G_OBJECT_CLASS(mjpegcl_dec_parent_class)->finalize(object);
}

void mjpegcl_dec_class_init(MjpegclDecClass* type) {
  GObjectClass* object = G_OBJECT_CLASS(type);
  object->set_property = set_property;
  object->get_property = get_property;
  object->finalize = finalize;
  install_properties(object);

  GstElementClass* element = GST_ELEMENT_CLASS(type);
  gst_element_class_set_static_metadata(
      element, "OpenCL Motion JPEG decoder", "Codec/Decoder/Video/Image",
      "Decodes JPEG frames on a GPU, to the same bytes as libjpeg-turbo", "The mjpegcl authors");
  const Ref<GstCaps> jpeg{gst_caps_new_empty_simple("image/jpeg")};
  gst_element_class_add_pad_template(
      element, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, jpeg.get()));
  gst_element_class_add_pad_template(
      element, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, all_output_caps().get()));

  GstVideoDecoderClass& decoder = type->parent;
  decoder.start = start;
  decoder.stop = stop;
  decoder.set_format = set_format;
  decoder.parse = parse;
  decoder.handle_frame = handle_frame;
  decoder.drain = drain;
  decoder.finish = finish;
  decoder.flush = flush;
  decoder.sink_event = sink_event;
  decoder.sink_query = sink_query;
  decoder.decide_allocation = decide_allocation;
}

gboolean register_element(GstPlugin* plugin) {
  GST_DEBUG_CATEGORY_INIT(mjpegcl_debug, "mjpegcldec", 0, "OpenCL Motion JPEG decoder");
  // The rank is below jpegdec's, because an app that shows one still image should not pay for
  // opening a GPU.
  return gst_element_register(plugin, "mjpegcldec", GST_RANK_SECONDARY, mjpegcl_dec_get_type());
}

} // namespace

#define PACKAGE "mjpegcl"
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, mjpegcl, "OpenCL Motion JPEG decoder",
                  register_element, MJPEGCL_VERSION, "MIT/X11", PACKAGE, "Unknown package origin")
