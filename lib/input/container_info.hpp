// What libavformat's structures say about a video stream. No frame is decoded to find out.
#pragma once

#include "input/fields.hpp"
#include "input/libav.hpp"

namespace mjpegcl::input {

/// The first Motion JPEG stream. Throws Error, with the name of the codec, if there is none.
AVStream& find_video(const AVFormatContext& container, const std::string& name);

Track track_of(const AVStream& stream);

void describe_stream(const AVFormatContext& container, AVStream& stream, StreamInfo& info);

/// Holds the packets that came against what the container promised.
class Tally {
public:
  /// To be made before any packet is read, since reading adds to the index.
  Tally(const AVFormatContext& container, const AVStream& stream);

  void count(std::int64_t timestamp);
  [[nodiscard]] std::uint64_t missing() const;
  [[nodiscard]] std::uint64_t listed() const { return listed_; }

private:
  std::uint64_t listed_ = 0; ///< In the index.
  double stated_end_ = 0;    ///< For where the index is missing, or ends early.
  std::uint64_t counted_ = 0;
  double latest_ = 0;
  double longest_step_ = 0;
};

} // namespace mjpegcl::input
