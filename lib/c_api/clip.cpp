// What clip.h declares. Part of the input library.
#include "c_api/input.hpp"

#include <mjpegcl/clip.h>
#include <mjpegcl/clip.hpp>

using namespace mjpegcl;
using namespace mjpegcl::c_api;

struct mjpegcl_clip {
  Clip clip;
};

mjpegcl_result mjpegcl_clip_open(const char* input, const mjpegcl_reader_options* options,
                                 mjpegcl_clip** clip) {
  return guarded([&] {
    mjpegcl_clip*& target = cleared(clip, "clip");
    const std::string name = &required(input, "input");
    target = new mjpegcl_clip{Clip{name, reader_options_from_c(options)}};
  });
}

void mjpegcl_clip_destroy(mjpegcl_clip* clip) {
  delete clip;
}

mjpegcl_result mjpegcl_clip_get_info(const mjpegcl_clip* clip, mjpegcl_stream_info* info) {
  return guarded([&] { write_stream_info(required(clip, "clip").clip.info(), info); });
}

mjpegcl_result mjpegcl_clip_get_length(const mjpegcl_clip* clip, uint64_t* frames,
                                       double* seconds) {
  return guarded([&] {
    const Clip& source = required(clip, "clip").clip;
    if (frames != nullptr) *frames = source.frame_count();
    if (seconds != nullptr) *seconds = source.duration().value_or(0);
  });
}

mjpegcl_result mjpegcl_clip_frame_at(const mjpegcl_clip* clip, double seconds, uint64_t* number) {
  return guarded([&] {
    const std::optional<std::uint64_t> found = required(clip, "clip").clip.frame_at(seconds);
    required(number, "number") = found.value_or(0);
    return found ? MJPEGCL_OK : MJPEGCL_END;
  });
}

mjpegcl_result mjpegcl_clip_read(const mjpegcl_clip* clip, const uint64_t* numbers, size_t count,
                                 mjpegcl_packet* packets) {
  return guarded([&] {
    const Clip& source = required(clip, "clip").clip;
    const std::span wanted = required_array(numbers, count, "numbers");
    if (count > 0 && !source.has_frame(std::ranges::max(wanted))) return MJPEGCL_END;
    // The stride is the size that the caller's header gave the struct.
    const auto target = [&](std::size_t index) {
      char* first = reinterpret_cast<char*>(packets);
      return reinterpret_cast<mjpegcl_packet*>(first + index * stated_size(packets, "packets"));
    };
    for (std::size_t index = 0; index < count; ++index) stated_size(target(index), "packets");
    for (std::size_t index = 0; Packet & packet : source.packets(wanted)) {
      hand_out_or(
          MJPEGCL_END, [&] { return std::move(packet); }, target(index++));
    }
    return MJPEGCL_OK;
  });
}
