/* Packets and frames from files, folders, pipes and cameras, for C. Link mjpegcl::input for it.
 * The conventions are those of mjpegcl.h. */
#pragma once

#include <mjpegcl/mjpegcl.h>

#ifdef __cplusplus
extern "C" {
#endif

/** One thread at a time. Packets and frames stay valid after the reader is gone. */
typedef struct mjpegcl_reader mjpegcl_reader;

/** A size and a rate at which a webcam gives MJPEG. Zero: not stated. */
typedef struct mjpegcl_webcam_mode {
  int32_t width, height;
  int32_t rate_numerator, rate_denominator;
} mjpegcl_webcam_mode;

typedef struct mjpegcl_reader_options {
  size_t struct_size;
  int32_t timeout_ms; /**< How long a camera may go without sending a frame. Zero: 10,000. */
  /** Not zero: libavformat's log, which is the whole process's, is left as the app set it up. */
  int32_t keep_libavformat_log;
  /** Asked about ten times a second while the reader waits. Not zero ends the stream there. */
  int (*interrupted)(void* interrupted_user);
  void* interrupted_user;
  const mjpegcl_options* limits; /**< Of which only the limits count. */
  int32_t track; /**< The number of the track to read. Zero: the first Motion JPEG video. */
  /** The longest that opening a live input waits for frames to estimate the rate from. Zero: 2,000.
   * Negative: no wait. */
  int32_t rate_delay_ms;
  /** A file that has timestamps but no index, such as Matroska, is first read as far as this many
   * frames, so that its rate suits them all. */
  uint64_t survey_frames;
  /** Not zero: ignores the container and takes every JPEG, as for a recording that was killed. */
  int32_t recover;
  /** Not zero: opens the input again after a hang-up, a stall or a refused connection. The stream
   * then never ends, and the time that a camera was away is a loss. */
  int32_t reconnect;
  mjpegcl_webcam_mode webcam; /**< What is zero stays as the webcam has it. */
  /** Above zero, the input is an address that gives one picture, and is asked this often. */
  int32_t snapshot_interval_ms;
  int32_t reserved;
} mjpegcl_reader_options;

/** Describes an input. What is not known is zero. */
typedef struct mjpegcl_stream_info {
  size_t struct_size;
  struct {
    int32_t numerator, denominator;
  } frame_rate, time_base, pixel_aspect; /**< With no time base, timestamps count the frames. */
  int32_t rotation; /**< Degrees clockwise that the container turns the picture by. */
  int32_t is_live;  /**< A pipe or a camera, which may never end. */
  uint64_t frame_count;
  int64_t start_time; /**< The timestamp at which the video begins. */
  int64_t duration;   /**< From then on, in the same unit. */
  int32_t track;      /**< The number of the track that is read. */
  int32_t track_count;
} mjpegcl_stream_info;

/** One track of a container. */
typedef struct mjpegcl_track_info {
  size_t struct_size;
  int32_t width; /**< Zero unless it has pictures. */
  int32_t height;
  char kind[16]; /**< "video", "cover", "audio", "subtitle", "data" or "attachment". */
  char codec[64];
} mjpegcl_track_info;

/** `input` is "-" for standard input, an http://, https:// or rtsp:// address, a webcam such as
 * /dev/video0, or else the name of a file or of a folder of JPEG files. Waits for the first packet.
 * `options` may be NULL. */
MJPEGCL_API mjpegcl_result mjpegcl_reader_open(const char* input,
                                               const mjpegcl_reader_options* options,
                                               mjpegcl_reader** reader);
MJPEGCL_API void mjpegcl_reader_destroy(mjpegcl_reader* reader);

/** Describes the MJPEG modes of a webcam, from 0 on. MJPEGCL_END past the last. */
MJPEGCL_API mjpegcl_result mjpegcl_get_webcam_mode(const char* input, size_t index,
                                                   mjpegcl_webcam_mode* mode);

MJPEGCL_API mjpegcl_result mjpegcl_reader_get_info(const mjpegcl_reader* reader,
                                                   mjpegcl_stream_info* info);

/** Describes the tracks, which are numbered from 1. MJPEGCL_END past the last. */
MJPEGCL_API mjpegcl_result mjpegcl_reader_get_track(const mjpegcl_reader* reader, int32_t number,
                                                    mjpegcl_track_info* info);

/** Waits for the next packet and fills it in; its `tag` is its byte offset. Send it, or call
 * packet.release(packet.owner). Frames that could not be read are a packet with `lost_frames`, at
 * their place and with their time. MJPEGCL_END at the end of the input. */
MJPEGCL_API mjpegcl_result mjpegcl_reader_next(mjpegcl_reader* reader, mjpegcl_packet* packet);

/** The whole loop in one call: keeps `decoder`, which nothing else may feed, full of packets, and
 * gives the next frame. A live input is not read ahead. MJPEGCL_END after the last frame. If
 * reading fails, the frames before that come first, and then the error. */
MJPEGCL_API mjpegcl_result mjpegcl_reader_decode(mjpegcl_reader* reader, mjpegcl_decoder* decoder,
                                                 const mjpegcl_frame** frame);

#ifdef __cplusplus
}
#endif
