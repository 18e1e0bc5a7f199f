/* For C apps that use OpenCL themselves. The only C header with OpenCL's types in it.
 * The conventions are those of mjpegcl.h. Any thread may call these functions. */
#pragma once

#include <mjpegcl/mjpegcl.h>

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

/** For mjpegcl_options.context: the decoder works in the app's context, on queues of its own.
 * Retains both handles. */
MJPEGCL_API mjpegcl_result mjpegcl_context_adopt(cl_context context, cl_device_id device,
                                                 mjpegcl_context** adopted);
/** May be called as soon as the decoder has been created. */
MJPEGCL_API void mjpegcl_context_destroy(mjpegcl_context* adopted);

/** The decoder's context and device, not retained. MJPEGCL_ERROR_NO_DEVICE if it has none. */
MJPEGCL_API mjpegcl_result mjpegcl_decoder_get_context(const mjpegcl_decoder* decoder,
                                                       cl_context* context, cl_device_id* device);

typedef struct mjpegcl_device_plane {
  cl_mem buffer;
  size_t offset; /**< Of the first pixel, in bytes. */
  size_t pitch;  /**< Bytes from one row to the next. */
} mjpegcl_device_plane;

/** A plane of a frame in device memory, for commands on `queue`. The pixels are ready, and the
 * buffer is not retained. Queue the commands, then free the frame at any time: its memory is reused
 * only after all that is in `queue` by then has run. */
MJPEGCL_API mjpegcl_result mjpegcl_frame_get_device_plane(const mjpegcl_frame* frame, size_t index,
                                                          cl_command_queue queue,
                                                          mjpegcl_device_plane* plane);

/** A buffer that starts at the plane, for commands on `queue`. The caller releases it. It keeps the
 * pixels by itself, until it is released and all that is in `queue` by then has run. */
MJPEGCL_API mjpegcl_result mjpegcl_frame_create_plane_buffer(const mjpegcl_frame* frame,
                                                             size_t index, cl_command_queue queue,
                                                             cl_mem* buffer);

/** A second frame with the same pixels in host memory; free both. Blocks, and is not tuned:
 * MJPEGCL_MEMORY_HOST is the fast way to have every frame on the host. */
MJPEGCL_API mjpegcl_result mjpegcl_frame_download(const mjpegcl_frame* frame,
                                                  const mjpegcl_frame** on_host);

/** Buffers of the app's, in the decoder's context, as the destination of a packet or an output.
 * They are written only after the events in `after` (NULL if there are none), whose queues the app
 * must have flushed. Until then the packet and the later ones of its stream wait, so the events may
 * not depend on those. An output that does not fit fails, as does one of floats whose offsets and
 * pitches are not whole samples. Bytes outside the output are left alone. Retains the buffers and
 * the events. */
MJPEGCL_API mjpegcl_result mjpegcl_device_destination(const mjpegcl_device_plane* planes,
                                                      size_t count, const cl_event* after,
                                                      size_t after_count,
                                                      mjpegcl_destination** destination);

#ifdef __cplusplus
}
#endif
