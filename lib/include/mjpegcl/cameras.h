/* Any number of cameras on one decoder, for C. Each is reconnected when it fails, gives its newest
 * frame, and gets an equal turn. Link mjpegcl::input for it. The conventions are those of
 * mjpegcl.h. */
#pragma once

#include <mjpegcl/reader.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Each camera is read on a thread of its own, and reconnected. Frames are decoded only as fast as
 * they are asked for. When that lags, each camera keeps just its newest frame, and the cameras take
 * turns. Any threads may use it at once. */
typedef struct mjpegcl_cameras mjpegcl_cameras;

/** The decoder must outlive it, and nothing else may feed it meanwhile. */
MJPEGCL_API mjpegcl_result mjpegcl_cameras_create(mjpegcl_decoder* decoder,
                                                  mjpegcl_cameras** cameras);
MJPEGCL_API void mjpegcl_cameras_destroy(mjpegcl_cameras* cameras);

/** Takes what a reader takes, and returns at once with the camera's number. `options` may be NULL.
 * With no outputs, frames get the decoder's default one. A camera has one frame in the decoder at a
 * time, so each output may have one destination for good. */
MJPEGCL_API mjpegcl_result mjpegcl_cameras_add(mjpegcl_cameras* cameras, const char* input,
                                               const mjpegcl_reader_options* options,
                                               const mjpegcl_output* outputs, size_t output_count,
                                               uint32_t* camera);
/** On return, no frame of that camera is written or given out any more. */
MJPEGCL_API mjpegcl_result mjpegcl_cameras_remove(mjpegcl_cameras* cameras, uint32_t camera);

typedef struct mjpegcl_arrival {
  size_t struct_size;
  int64_t time_ns; /**< When the frame's last byte had been read, by CLOCK_MONOTONIC. */
  uint32_t camera;
  int32_t follows_gap; /**< Frames were dropped or lost ahead of it, or the camera was away. */
} mjpegcl_arrival;

/** The next frame of any camera. MJPEGCL_AGAIN if none is ready within `timeout_ms` (negative: no
 * limit). */
MJPEGCL_API mjpegcl_result mjpegcl_cameras_next(mjpegcl_cameras* cameras, int32_t timeout_ms,
                                                const mjpegcl_frame** frame,
                                                mjpegcl_arrival* arrival);

typedef struct mjpegcl_camera_status {
  size_t struct_size;
  int32_t is_connected; /**< It has sent a frame since its latest trouble. */
  int32_t has_given_up; /**< Trying again would not help, as with a wrong password. */
  uint64_t received;    /**< Frames that have arrived. */
  uint64_t dropped;     /**< Those of them that a newer one replaced before they were decoded. */
  uint64_t damaged;     /**< Those of them that were not clean. */
  uint64_t lost;        /**< Frames that the camera sent and that did not arrive. */
  uint64_t reconnects;
  mjpegcl_result error; /**< Of the latest trouble, even if that is over. */
  char reason[508];
} mjpegcl_camera_status;

MJPEGCL_API mjpegcl_result mjpegcl_cameras_get_status(const mjpegcl_cameras* cameras,
                                                      uint32_t camera,
                                                      mjpegcl_camera_status* status);

#ifdef __cplusplus
}
#endif
