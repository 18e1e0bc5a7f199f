/* Any frame of a file or folder, in any order, for C. Link mjpegcl::input for it. The conventions
 * are those of mjpegcl.h. */
#pragma once

#include <mjpegcl/reader.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Frames count from zero, with those that were lost. A container's index is used where it is
 * sound. Anything else is read through once, no further than the calls so far have needed. Any
 * threads may use one at once. */
typedef struct mjpegcl_clip mjpegcl_clip;

/** As mjpegcl_reader_open(), but pipes and addresses are refused. */
MJPEGCL_API mjpegcl_result mjpegcl_clip_open(const char* input,
                                             const mjpegcl_reader_options* options,
                                             mjpegcl_clip** clip);
MJPEGCL_API void mjpegcl_clip_destroy(mjpegcl_clip* clip);

/** What was known on opening. */
MJPEGCL_API mjpegcl_result mjpegcl_clip_get_info(const mjpegcl_clip* clip,
                                                 mjpegcl_stream_info* info);
/** `seconds` is zero if the input has no timestamps. Either may be NULL. */
MJPEGCL_API mjpegcl_result mjpegcl_clip_get_length(const mjpegcl_clip* clip, uint64_t* frames,
                                                   double* seconds);

/** The frame that is showing this many seconds from the start. MJPEGCL_END if that is outside the
 * clip, and an error if the input has no timestamps. */
MJPEGCL_API mjpegcl_result mjpegcl_clip_frame_at(const mjpegcl_clip* clip, double seconds,
                                                 uint64_t* number);

/** Fills in a packet for each of `count` frames; each must have its `struct_size` set. Send them,
 * or call their `release`. MJPEGCL_END, and no packet, if any of the frames is past the end. */
MJPEGCL_API mjpegcl_result mjpegcl_clip_read(const mjpegcl_clip* clip, const uint64_t* numbers,
                                             size_t count, mjpegcl_packet* packets);

#ifdef __cplusplus
}
#endif
