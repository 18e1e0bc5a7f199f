// How mjpegcldec behaves in time: seeks, live sources, and a downstream with a mind of its own.
#include "gstreamer/pipeline.hpp"

#include <atomic>

namespace mjpegcl::test {
namespace {

std::vector<Picture> after_seek(const std::string& description, double rate) {
  Pipeline pipeline{description};
  for (int count = 0; count < 5; ++count) pipeline.pull();
  gst_element_get_state(pipeline.get(), nullptr, nullptr, GST_CLOCK_TIME_NONE);
  EXPECT_TRUE(gst_element_seek(pipeline.get(), rate, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                               GST_SEEK_TYPE_SET, 60 * frame_time, GST_SEEK_TYPE_SET,
                               80 * frame_time));
  return pipeline.pull_all();
}

TEST(Element, SeeksAsJpegdecDoes) {
  const Clip clip{frames_of({.sampling = sampling_420}, 100), "qtmux"};
  const std::string source = clip.source() + "qtdemux ! ";
  for (const double rate : {1.0, -1.0}) {
    SCOPED_TRACE(rate);
    const std::vector ours = after_seek(source + "mjpegcldec", rate);
    EXPECT_EQ(ours.size(), 20);
    expect_same(ours, after_seek(source + jpegdec, rate));
  }
}

TEST(Element, PlaysAgainAfterAStop) {
  const Clip clip{frames_of({}, 30), "identity"};
  Pipeline pipeline{clip.source() + "mjpegcldec"};
  const Picture first = pipeline.pull();
  gst_element_set_state(pipeline.get(), GST_STATE_READY);
  // appsink keeps the pictures that reached it before the stop.
  while (GstSample* kept = gst_app_sink_try_pull_sample(GST_APP_SINK(pipeline.element("out")), 0))
    gst_sample_unref(kept);
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  const std::vector again = pipeline.pull_all();
  ASSERT_EQ(again.size(), 30);
  EXPECT_EQ(first.planes(), again[0].planes());
}

TEST(Element, GoesFromOneRawStreamToTheNext) {
  std::vector frames = frames_of({}, 3);
  frames.back().resize(frames.back().size() - 2); // With no EOI, only the stream's end ends it.
  const Clip clip{frames, "identity"};
  const std::vector pictures =
      Pipeline{clip.source() + "both. " + clip.source() + "concat name=both ! mjpegcldec"}
          .pull_all();
  ASSERT_EQ(pictures.size(), 6);
  for (std::size_t index = 0; index < pictures.size(); ++index) {
    EXPECT_TRUE(is_exact(pictures[index], {.data = frames[index % 3]}, PixelFormat::yuv420p));
  }
}

TEST(Element, GivesEachLiveFrameBeforeTheNextComes) {
  Pipeline pipeline{"appsrc name=in format=time is-live=true min-latency=0 caps=" + clip_caps +
                    " ! mjpegcldec name=decoder"};
  for (const Buffer& frame : frames_of({}, 10)) {
    pipeline.push(frame);
    EXPECT_TRUE(is_exact(pipeline.pull(), {.data = frame}, PixelFormat::yuv420p));
  }

  GstQuery* query = gst_query_new_latency();
  EXPECT_TRUE(gst_element_query(pipeline.element("decoder"), query));
  GstClockTime latency = 0;
  gst_query_parse_latency(query, nullptr, &latency, nullptr);
  gst_query_unref(query);
  EXPECT_EQ(latency, frame_time);
}

TEST(Element, GivesEachFrameWhenItIsReadyThoughTheSourceIsNotLive) {
  Pipeline pipeline{app_source() + "mjpegcldec"};
  for (const Buffer& frame : frames_of({}, 10)) {
    pipeline.push(frame);
    EXPECT_TRUE(is_exact(pipeline.pull(), {.data = frame}, PixelFormat::yuv420p));
  }
}

TEST(Element, KeepsOneDecoderWhileGreyAndColourAlternate) {
  std::vector frames = frames_of({}, 12);
  for (std::size_t index = 0; index < frames.size(); index += 2)
    frames[index] = encode({.color_space = ColorSpace::gray});
  Pipeline pipeline{app_source() + "mjpegcldec"};
  // Each new decoder logs its route.
  std::atomic<int> decoders = 0;
  const GstLogFunction count = [](GstDebugCategory*, GstDebugLevel, const gchar*, const gchar*,
                                  gint, GObject*, GstDebugMessage* message, gpointer counter) {
    if (std::string_view{gst_debug_message_get(message)}.find(" route on ") !=
        std::string_view::npos)
      ++*static_cast<std::atomic<int>*>(counter);
  };
  gst_debug_remove_log_function(nullptr);
  // The brackets avoid macros of the same names, which Clang cannot compile as C++.
  (gst_debug_add_log_function)(count, &decoders, nullptr); // NOLINT(*-parentheses)
  gst_debug_set_threshold_for_name("mjpegcldec", GST_LEVEL_INFO);
  const std::vector pictures = pipeline.run(frames);
  gst_debug_unset_threshold_for_name("mjpegcldec");
  (gst_debug_remove_log_function)(count); // NOLINT(*-parentheses)

  EXPECT_EQ(decoders, 1);
  ASSERT_EQ(pictures.size(), frames.size());
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const PixelFormat format = index % 2 == 0 ? PixelFormat::gray : PixelFormat::yuv420p;
    EXPECT_TRUE(is_exact(pictures[index], {.data = frames[index]}, format));
  }
}

TEST(Element, CopiesOnlyWhereDownstreamCannotReadTheFrameInPlace) {
  const auto is_lent = [](int width, bool video_meta) {
    Pipeline pipeline{app_source("image/jpeg") + "mjpegcldec ! video/x-raw,format=RGB", video_meta};
    return pipeline.run({encode({.width = width})}).at(0).is_lent();
  };
  EXPECT_TRUE(is_lent(64, false));
  EXPECT_FALSE(is_lent(60, false));
  EXPECT_TRUE(is_lent(60, true));
}

TEST(Element, GoesOnWhileDownstreamKeepsEveryBuffer) {
  const std::vector frames = frames_of({.width = 640, .height = 480}, 40);
  // The second budget has room for only a few frames.
  for (const std::string budget : {"0", "6000000"}) {
    Pipeline pipeline{app_source("image/jpeg") + "mjpegcldec memory-budget=" + budget, true};
    const std::vector pictures = pipeline.run(frames);
    ASSERT_EQ(pictures.size(), frames.size()) << pipeline.message(GST_MESSAGE_WARNING);
    EXPECT_TRUE(pictures.front().is_lent());
    EXPECT_FALSE(pictures.back().is_lent());
    for (std::size_t index = 0; index < frames.size(); ++index) {
      EXPECT_TRUE(is_exact(pictures[index], {.data = frames[index]}, PixelFormat::yuv420p));
    }
  }
}

TEST(Element, ChangesFormatWhenDownstreamDoes) {
  const std::vector frames = frames_of({}, 30);
  Pipeline pipeline{app_source() + "mjpegcldec ! capsfilter name=filter caps-change-mode=delayed " +
                    "caps=video/x-raw,format=NV12"};
  for (const Buffer& frame : frames) pipeline.push(frame);
  EXPECT_TRUE(is_exact(pipeline.pull(), {.data = frames[0]}, PixelFormat::nv12));
  gst_util_set_object_arg(G_OBJECT(pipeline.element("filter")), "caps", "video/x-raw,format=BGR");
  const std::vector rest = pipeline.run({});
  ASSERT_EQ(rest.size(), frames.size() - 1);
  EXPECT_TRUE(is_exact(rest.back(), {.data = frames.back()}, PixelFormat::bgr24));
}

} // namespace
} // namespace mjpegcl::test
