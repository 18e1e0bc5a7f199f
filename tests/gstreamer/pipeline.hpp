// Real GStreamer pipelines, and what comes out of them.
#pragma once

#include "support/frames.hpp"

#include <gmock/gmock.h>
#include <gst/app/app.h>
#include <gst/video/video.h>

#include <map>

namespace mjpegcl::test {

inline const std::string jpegdec = "jpegdec idct-method=islow";
inline const std::string clip_caps = "image/jpeg,framerate=25/1,width=64,height=48";
inline constexpr GstClockTime frame_time = GST_SECOND / 25;

/// One output buffer, which it keeps.
struct Picture {
  [[nodiscard]] GstBuffer* buffer() const { return gst_sample_get_buffer(sample.get()); }
  [[nodiscard]] std::string caps() const;
  /// The picture bytes of each plane, row after row.
  [[nodiscard]] std::vector<Buffer> planes() const;
  /// Whether it is the decoder's own memory, not a copy.
  [[nodiscard]] bool is_lent() const;

  std::shared_ptr<GstSample> sample;
};

/// `description` may begin with "appsrc name=in". The sink is added to its end.
class Pipeline {
public:
  explicit Pipeline(const std::string& description, bool offer_video_meta = false,
                    const std::string& sink = "appsink max-buffers=2");
  Pipeline(const Pipeline&) = delete;
  ~Pipeline();

  /// Pushes a buffer a frame time after the last.
  void push(const Buffer& bytes);
  /// Pushes them all, ends the stream, and pulls all that comes out.
  std::vector<Picture> run(const std::vector<Buffer>& buffers);
  /// Null at the end of the stream, or after an error.
  Picture pull();
  std::vector<Picture> pull_all();

  /// The text of the first such message on the bus, or nothing.
  std::string message(GstMessageType type);
  [[nodiscard]] GstElement* get() const { return pipeline_; }
  /// Not referenced.
  [[nodiscard]] GstElement* element(const char* name) const;

private:
  GstElement* pipeline_ = nullptr;
  GstClockTime next_time_ = 0;
  std::map<GstMessageType, std::string> messages_;
};

/// A temporary file of frames that have passed through `muxer`.
class Clip {
public:
  Clip(const std::vector<Buffer>& frames, const std::string& muxer,
       const std::string& caps = clip_caps);
  Clip(const Clip&) = delete;
  ~Clip() { std::filesystem::remove(path_); }

  /// The start of a pipeline that reads it.
  [[nodiscard]] std::string source() const { return "filesrc location=\"" + path_ + "\" ! "; }

private:
  std::string path_;
};

/// The start of a pipeline that Pipeline::push() feeds.
std::string app_source(const std::string& caps = clip_caps);

inline constexpr std::array<SamplingFactors, 3> sampling_420{{{2, 2}, {1, 1}, {1, 1}}};

/// Frames that all differ.
std::vector<Buffer> frames_of(Recipe recipe, std::size_t count);

/// The same pixels, caps and times.
void expect_same(const std::vector<Picture>& ours, const std::vector<Picture>& theirs);
/// Whether a picture has the bytes that libjpeg-turbo makes of a packet.
testing::AssertionResult is_exact(const Picture& picture, const Packet& packet, PixelFormat format);

} // namespace mjpegcl::test
