/* Frames in memory that CUDA, Vulkan or OpenGL reads, with no copy. It needs none of their headers.
 * The conventions are those of mjpegcl.h. Any thread may call these functions. They give
 * MJPEGCL_ERROR_UNSUPPORTED if the decoder's device cannot share its memory. */
#pragma once

#include <mjpegcl/mjpegcl.h>

#ifdef __cplusplus
extern "C" {
#endif

struct CUctx_st; /**< A CUcontext points to one. */

/** Memory on the decoder's device that another API addresses too. Threads may share it, and it may
 * outlive the decoder. */
typedef struct mjpegcl_shared_memory mjpegcl_shared_memory;

/** Imports memory that the app has exported from Vulkan or CUDA as an opaque file descriptor.
 * `size` is that of the whole allocation. The descriptor stays the caller's, who may close it at
 * once. The memory must be on the decoder's device: compare mjpegcl_device_info.uuid. */
MJPEGCL_API mjpegcl_result mjpegcl_import_memory(const mjpegcl_decoder* decoder, int descriptor,
                                                 size_t size, mjpegcl_shared_memory** memory);
/** Destinations that were made of the memory keep it. */
MJPEGCL_API void mjpegcl_shared_memory_destroy(mjpegcl_shared_memory* memory);

typedef struct mjpegcl_shared_plane {
  size_t offset; /**< Of the first pixel, in bytes. */
  size_t pitch;  /**< Bytes from one row to the next. */
} mjpegcl_shared_plane;

/** Planes in shared memory, as the destination of a packet or an output. The app must have finished
 * with them before it sends the packet, and may read them once it has received the frame. The
 * decoder acquires and releases the memory for OpenCL. An output that does not fit fails, as does
 * one of floats whose offsets and pitches are not whole samples. */
MJPEGCL_API mjpegcl_result mjpegcl_shared_destination(const mjpegcl_shared_memory* memory,
                                                      const mjpegcl_shared_plane* planes,
                                                      size_t count,
                                                      mjpegcl_destination** destination);

/** The device pointer of a plane of a frame in MJPEGCL_MEMORY_CUDA; the frame has its pitch. The
 * pixels are ready. Queue work on any streams of `context`, then free the frame at any time: its
 * memory is reused only after all that is queued in that context by then has run. NULL is the GPU's
 * primary context, which the CUDA runtime uses; another must outlive the frame. Do not free a frame
 * while the context captures a graph. */
MJPEGCL_API mjpegcl_result mjpegcl_frame_get_cuda_plane(const mjpegcl_frame* frame, size_t index,
                                                        struct CUctx_st* context, uint8_t** data);

/** New memory on the decoder's GPU that CUDA addresses, such as for a batch tensor. It keeps
 * nothing else alive, and does not count towards the decoder's budget. Freed memory is recycled, so
 * this is quick; but it waits if over a gigabyte of that is still being read. */
MJPEGCL_API mjpegcl_result mjpegcl_cuda_allocate(const mjpegcl_decoder* decoder, size_t size,
                                                 mjpegcl_shared_memory** memory);
/** The device pointer of such memory, which is reused as that of a frame is. */
MJPEGCL_API mjpegcl_result mjpegcl_cuda_address(const mjpegcl_shared_memory* memory,
                                                struct CUctx_st* context, uint8_t** data);

/** CUDA's number for the decoder's GPU, as cudaSetDevice() takes it. */
MJPEGCL_API mjpegcl_result mjpegcl_cuda_device(const mjpegcl_decoder* decoder, int32_t* ordinal);

#ifdef __cplusplus
}
#endif
