// Which track of a container is the video.
#pragma once

#include "input/container/demuxer.hpp"

namespace mjpegcl::input {

struct TrackChoice {
  AVStream& video;
  std::vector<Track> all;
};

/// Chooses track `number` or, if that is zero, the first Motion JPEG track that is no cover
/// picture. It may peek at packets. Throws Error, which names what there is, if that fails.
TrackChoice choose_track(Demuxer& demuxer, int number);

} // namespace mjpegcl::input
