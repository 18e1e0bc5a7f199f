#include "gstreamer/pipeline.hpp"

#include <unistd.h>

namespace mjpegcl::test {
namespace {

void load_plugin() {
  static const GstPlugin* const plugin = [] {
    gst_init(nullptr, nullptr);
    return gst_plugin_load_file(PLUGIN, nullptr);
  }();
  if (plugin == nullptr) throw std::runtime_error{"cannot load " PLUGIN};
}

GstPadProbeReturn add_video_meta(GstPad*, GstPadProbeInfo* info, gpointer) {
  GstQuery* query = GST_PAD_PROBE_INFO_QUERY(info);
  if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  return GST_PAD_PROBE_HANDLED;
}

} // namespace

std::string Picture::caps() const {
  const std::unique_ptr<gchar, decltype(&g_free)> text{
      gst_caps_to_string(gst_sample_get_caps(sample.get())), g_free};
  return text.get();
}

std::vector<Buffer> Picture::planes() const {
  GstVideoInfo info;
  GstVideoFrame frame;
  if (!sample || !gst_video_info_from_caps(&info, gst_sample_get_caps(sample.get())) ||
      !gst_video_frame_map(&frame, &info, buffer(), GST_MAP_READ)) {
    throw std::runtime_error{"there is no picture that fits its caps"};
  }
  std::vector<Buffer> result(GST_VIDEO_FRAME_N_PLANES(&frame));
  for (std::size_t plane = 0; plane < result.size(); ++plane) {
    const int row_bytes =
        GST_VIDEO_FRAME_COMP_WIDTH(&frame, plane) * GST_VIDEO_FRAME_COMP_PSTRIDE(&frame, plane);
    for (int y = 0; y < GST_VIDEO_FRAME_COMP_HEIGHT(&frame, plane); ++y) {
      const auto* row =
          static_cast<std::uint8_t*>(frame.data[plane]) + y * frame.info.stride[plane];
      result[plane].insert(result[plane].end(), row, row + row_bytes);
    }
  }
  gst_video_frame_unmap(&frame);
  return result;
}

bool Picture::is_lent() const {
  return GST_MEMORY_IS_READONLY(gst_buffer_peek_memory(buffer(), 0));
}

Pipeline::Pipeline(const std::string& description, bool offer_video_meta, const std::string& sink) {
  load_plugin();
  GError* error = nullptr;
  const std::string whole = description + " ! " + sink + " name=out sync=false";
  pipeline_ = gst_parse_launch(whole.c_str(), &error);
  if (error != nullptr) throw std::runtime_error{error->message};
  if (offer_video_meta) {
    gst_pad_add_probe(GST_BASE_SINK_PAD(element("out")), GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
                      add_video_meta, nullptr, nullptr);
  }
  gst_element_set_state(pipeline_, GST_STATE_PLAYING);
}

Pipeline::~Pipeline() {
  gst_element_set_state(pipeline_, GST_STATE_NULL);
  gst_object_unref(pipeline_);
}

GstElement* Pipeline::element(const char* name) const {
  GstElement* found = gst_bin_get_by_name(GST_BIN(pipeline_), name);
  gst_object_unref(found);
  return found;
}

void Pipeline::push(const Buffer& bytes) {
  GstBuffer* buffer = gst_buffer_new_memdup(bytes.data(), bytes.size());
  GST_BUFFER_PTS(buffer) = std::exchange(next_time_, next_time_ + frame_time);
  GST_BUFFER_DURATION(buffer) = frame_time;
  gst_app_src_push_buffer(GST_APP_SRC(element("in")), buffer);
}

std::vector<Picture> Pipeline::run(const std::vector<Buffer>& buffers) {
  for (const Buffer& buffer : buffers) push(buffer);
  gst_app_src_end_of_stream(GST_APP_SRC(element("in")));
  return pull_all();
}

Picture Pipeline::pull() {
  GstAppSink* sink = GST_APP_SINK(element("out"));
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{2};
  while (std::chrono::steady_clock::now() < deadline) {
    if (GstSample* sample = gst_app_sink_try_pull_sample(sink, 10 * GST_MSECOND)) {
      return {{sample, gst_sample_unref}};
    }
    if (gst_app_sink_is_eos(sink) || !message(GST_MESSAGE_ERROR).empty()) return {};
  }
  throw std::runtime_error{"the pipeline is stuck"};
}

std::vector<Picture> Pipeline::pull_all() {
  std::vector<Picture> pictures;
  for (Picture picture = pull(); picture.sample; picture = pull()) pictures.push_back(picture);
  return pictures;
}

std::string Pipeline::message(GstMessageType type) {
  while (GstMessage* next = gst_bus_pop(GST_ELEMENT_BUS(pipeline_))) {
    GError* error = nullptr;
    if (next->type == GST_MESSAGE_ERROR) gst_message_parse_error(next, &error, nullptr);
    if (next->type == GST_MESSAGE_WARNING) gst_message_parse_warning(next, &error, nullptr);
    if (error != nullptr) messages_.emplace(next->type, error->message);
    g_clear_error(&error);
    gst_message_unref(next);
  }
  return messages_.contains(type) ? messages_.at(type) : "";
}

Clip::Clip(const std::vector<Buffer>& frames, const std::string& muxer, const std::string& caps)
    : path_{testing::TempDir() + "gstreamer-clip-" + std::to_string(getpid())} {
  Pipeline writer{app_source(caps) + caps + " ! " + muxer, false,
                  "filesink location=\"" + path_ + "\""};
  for (const Buffer& frame : frames) writer.push(frame);
  gst_app_src_end_of_stream(GST_APP_SRC(writer.element("in")));
  GstMessage* end =
      gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(writer.get()), 60 * GST_SECOND, GST_MESSAGE_EOS);
  if (end == nullptr) throw std::runtime_error{muxer + " did not finish"};
  gst_message_unref(end);
}

std::string app_source(const std::string& caps) {
  return "appsrc name=in format=time caps=\"" + caps + "\" ! ";
}

std::vector<Buffer> frames_of(Recipe recipe, std::size_t count) {
  std::vector<Buffer> frames;
  for (; frames.size() < count; ++recipe.seed) frames.push_back(encode(recipe));
  return frames;
}

void expect_same(const std::vector<Picture>& ours, const std::vector<Picture>& theirs) {
  ASSERT_FALSE(theirs.empty());
  ASSERT_EQ(ours.size(), theirs.size());
  for (std::size_t index = 0; index < ours.size(); ++index) {
    SCOPED_TRACE("picture " + std::to_string(index));
    std::string their_caps = theirs[index].caps();
    // jpegdec leaves the range of RGB unknown.
    if (const std::size_t at = their_caps.find("0:1:0:0"); at != their_caps.npos)
      their_caps[at] = '1';
    ASSERT_EQ(ours[index].caps(), their_caps);
    ASSERT_EQ(GST_BUFFER_PTS(ours[index].buffer()), GST_BUFFER_PTS(theirs[index].buffer()));
    ASSERT_EQ(GST_BUFFER_DURATION(ours[index].buffer()),
              GST_BUFFER_DURATION(theirs[index].buffer()));
    ASSERT_TRUE(ours[index].planes() == theirs[index].planes());
  }
}

testing::AssertionResult is_exact(const Picture& picture, const Packet& packet,
                                  PixelFormat format) {
  const Frame frame = reference_frame(packet, {.format = format});
  std::vector<Buffer> expected;
  while (expected.size() < frame.plane_count)
    expected.push_back(plane_bytes(frame, expected.size()));
  if (picture.planes() == expected) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "other pixels than libjpeg-turbo's, in " << picture.caps();
}

} // namespace mjpegcl::test
