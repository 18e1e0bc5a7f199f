// What cameras.h declares. Part of the input library.
#include "c_api/input.hpp"

#include <mjpegcl/cameras.h>
#include <mjpegcl/cameras.hpp>

using namespace mjpegcl;
using namespace mjpegcl::c_api;

struct mjpegcl_cameras {
  Cameras cameras;
};

mjpegcl_result mjpegcl_cameras_create(mjpegcl_decoder* decoder, mjpegcl_cameras** cameras) {
  return guarded([&] {
    mjpegcl_cameras*& target = cleared(cameras, "cameras");
    target = new mjpegcl_cameras{Cameras{required(decoder, "decoder").decoder}};
  });
}

void mjpegcl_cameras_destroy(mjpegcl_cameras* cameras) {
  delete cameras;
}

mjpegcl_result mjpegcl_cameras_add(mjpegcl_cameras* cameras, const char* input,
                                   const mjpegcl_reader_options* options,
                                   const mjpegcl_output* outputs, size_t output_count,
                                   uint32_t* camera) {
  return guarded([&] {
    std::uint32_t& number = required(camera, "camera");
    number = required(cameras, "cameras")
                 .cameras.add(
                     &required(input, "input"),
                     {.outputs = read_sized_array(outputs, output_count, "outputs", output_from_c),
                      .reader = reader_options_from_c(options)});
  });
}

mjpegcl_result mjpegcl_cameras_remove(mjpegcl_cameras* cameras, uint32_t camera) {
  return guarded([&] { required(cameras, "cameras").cameras.remove(camera); });
}

mjpegcl_result mjpegcl_cameras_next(mjpegcl_cameras* cameras, int32_t timeout_ms,
                                    const mjpegcl_frame** frame, mjpegcl_arrival* arrival) {
  return guarded([&]() -> mjpegcl_result {
    const mjpegcl_frame*& target = cleared(frame, "frame");
    stated_size(arrival, "arrival"); // Checked before a frame is taken, which a refusal would lose.
    std::optional<CameraFrame> shot =
        required(cameras, "cameras").cameras.next(timeout_from_c(timeout_ms));
    if (!shot) return MJPEGCL_AGAIN;
    write_sized({.struct_size = 0,
                 .time_ns = std::chrono::nanoseconds{shot->arrival.time_since_epoch()}.count(),
                 .camera = shot->camera,
                 .follows_gap = shot->follows_gap ? 1 : 0},
                arrival, "arrival");
    return hand_out_or(MJPEGCL_AGAIN, std::move(shot->frame), target);
  });
}

mjpegcl_result mjpegcl_cameras_get_status(const mjpegcl_cameras* cameras, uint32_t camera,
                                          mjpegcl_camera_status* status) {
  return guarded([&] {
    const CameraStatus found = required(cameras, "cameras").cameras.status(camera);
    mjpegcl_camera_status result{};
    result.is_connected = found.is_connected ? 1 : 0;
    result.has_given_up = found.has_given_up ? 1 : 0;
    result.received = found.received;
    result.dropped = found.dropped;
    result.damaged = found.damaged;
    result.lost = found.lost;
    result.reconnects = found.reconnects;
    result.error = result_of(found.error);
    copy_text(found.reason, result.reason);
    write_sized(result, status, "status");
  });
}
