/* The C API (C99). Packets go in, and frames come out in order:
 *
 *   mjpegcl_options options = {sizeof options, .format = MJPEGCL_FORMAT_NV12};
 *   mjpegcl_decoder_create(&options, &decoder);
 *   for each JPEG, in memory from malloc():
 *     mjpegcl_packet packet = {sizeof packet, jpeg, size, .release = free, .owner = jpeg};
 *     while (mjpegcl_decoder_send(decoder, &packet, 0) == MJPEGCL_AGAIN)    // full: make room
 *       if (mjpegcl_decoder_receive(decoder, &frame) == MJPEGCL_OK) show_and_free(frame);
 *   while (mjpegcl_decoder_receive(decoder, &frame) == MJPEGCL_OK) show_and_free(frame);
 *   mjpegcl_decoder_destroy(decoder);
 *
 * Every packet gives exactly one frame, whatever its bytes are; look at the frame's status.
 * reader.h reads files and cameras, opencl.h shares contexts and buffers with the app, and
 * sharing.h shares memory with CUDA, Vulkan and OpenGL.
 *
 * Structs  One that the caller declares begins with `struct_size`: set that to its sizeof, and what
 *          you do not care about to zero, which is always the default. Later versions only append
 *          to structs, so a program runs with them unchanged. No call keeps a pointer to a struct.
 * Results  A negative one is an error, which mjpegcl_last_error() describes. A handle or frame that
 *          a call hands out is NULL unless the result is MJPEGCL_OK.
 * NULL     Functions that destroy or free take it. Elsewhere, unless a comment allows it, it gives
 *          MJPEGCL_ERROR_INVALID_ARGUMENT.
 * Threads  Any thread may call any function, within the rule that each type states.
 */
#pragma once

#include <mjpegcl/export.h>

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Results and constants. Their types are int32_t, since the size of an enum is not fixed. */

typedef int32_t mjpegcl_result;
enum {
  MJPEGCL_OK = 0,
  MJPEGCL_AGAIN = 1, /**< Not now: the decoder is full, or nothing is ready yet. */
  MJPEGCL_END = 2,   /**< No frame is in flight, or the input has ended. */
  MJPEGCL_ERROR_INVALID_ARGUMENT = -1, /**< Also a crop or a destination that cannot be met. */
  MJPEGCL_ERROR_INVALID_DATA = -2,     /**< No usable header, or a damaged scan. */
  MJPEGCL_ERROR_UNSUPPORTED = -3,      /**< Such as 12-bit JPEG, or a foreign codec. */
  MJPEGCL_ERROR_LIMIT_EXCEEDED = -4,   /**< Past a limit, or too large for the memory budget. */
  MJPEGCL_ERROR_OUT_OF_MEMORY = -5,    /**< The host or the device refused an allocation. */
  MJPEGCL_ERROR_FRAMES_HELD = -6,      /**< Frames not yet freed fill the memory budget. */
  MJPEGCL_ERROR_NO_DEVICE = -7,        /**< The device or route that was asked for is not there. */
  MJPEGCL_ERROR_DEVICE_FAILURE = -8,   /**< An OpenCL call failed. */
  MJPEGCL_ERROR_IO = -9,               /**< An input could not be read, for another cause. */
  MJPEGCL_ERROR_FRAMES_LOST = -10,     /**< Only in a frame: see mjpegcl_packet.lost_frames. */
  MJPEGCL_ERROR_LOGIN_REFUSED = -11,   /**< A camera wants a login, or refuses the one given. */
  MJPEGCL_ERROR_NOT_FOUND = -12,       /**< A camera or server has nothing at that address. */
  MJPEGCL_ERROR_TIMED_OUT = -13,       /**< A camera or server sent no frame within the timeout. */
  MJPEGCL_ERROR_HUNG_UP = -14,         /**< It closed the connection in the middle of an answer. */
  MJPEGCL_ERROR_SYSTEM = -100          /**< Anything else, such as a thread that cannot start. */
};

typedef int32_t mjpegcl_format;
enum {
  MJPEGCL_FORMAT_RGB24,
  MJPEGCL_FORMAT_BGR24,
  MJPEGCL_FORMAT_RGBA, /**< Alpha is 255. */
  MJPEGCL_FORMAT_BGRA,
  MJPEGCL_FORMAT_GRAY,
  MJPEGCL_FORMAT_YUV,       /**< The frame's own planes: one if it is grey, R, G, B if RGB-coded. */
  MJPEGCL_FORMAT_NV12,      /**< Y, then Cb and Cr interleaved at half the size, rounded up. */
  MJPEGCL_FORMAT_YUV420P,   /**< As NV12, with Cb and Cr in planes of their own. */
  MJPEGCL_FORMAT_RGB_PLANAR /**< R, G and B in a plane each: the CHW layout of a tensor. */
};

typedef int32_t mjpegcl_sample_type;
enum { MJPEGCL_SAMPLE_UINT8, MJPEGCL_SAMPLE_FLOAT16, MJPEGCL_SAMPLE_FLOAT32 };

/** How a picture is brought to a size that has another aspect: it is distorted, it is centred
 * between bars, or its largest centred part of that aspect is taken. */
typedef int32_t mjpegcl_fit;
enum { MJPEGCL_FIT_STRETCH, MJPEGCL_FIT_PAD, MJPEGCL_FIT_CROP };

/** Pillow's filters of these names. */
typedef int32_t mjpegcl_filter;
enum {
  MJPEGCL_FILTER_BILINEAR,
  MJPEGCL_FILTER_BICUBIC,
  MJPEGCL_FILTER_BOX,
  MJPEGCL_FILTER_LANCZOS
};

/** What must be done to a stored picture to show it upright. Rotations are clockwise. The numbers
 * are EXIF's, and a packet may also have zero for none. */
typedef int32_t mjpegcl_orientation;
enum {
  MJPEGCL_ORIENTATION_NONE = 1,
  MJPEGCL_ORIENTATION_MIRROR, /**< Swap left and right. */
  MJPEGCL_ORIENTATION_ROTATE_180,
  MJPEGCL_ORIENTATION_FLIP, /**< Swap top and bottom. */
  MJPEGCL_ORIENTATION_TRANSPOSE,
  MJPEGCL_ORIENTATION_ROTATE_90,
  MJPEGCL_ORIENTATION_TRANSVERSE, /**< Transpose, and rotate by 180 degrees. */
  MJPEGCL_ORIENTATION_ROTATE_270
};

/** Relates Y, Cb and Cr to R, G and B. Auto is the packet's in options, and BT.601 in a packet. */
typedef int32_t mjpegcl_matrix;
enum { MJPEGCL_MATRIX_AUTO, MJPEGCL_MATRIX_BT601, MJPEGCL_MATRIX_BT709 };

/** Who unpacks the Huffman codes: CPU threads, kernels or libjpeg-turbo. The pixels are equal. */
typedef int32_t mjpegcl_route;
enum { MJPEGCL_ROUTE_AUTO, MJPEGCL_ROUTE_HOST, MJPEGCL_ROUTE_DEVICE, MJPEGCL_ROUTE_LIBJPEG };

/** A damaged frame has the pixels that libjpeg-turbo recovers, and a failed one has none. */
typedef int32_t mjpegcl_status;
enum { MJPEGCL_STATUS_CLEAN, MJPEGCL_STATUS_DAMAGED, MJPEGCL_STATUS_FAILED };

/** Device memory is an OpenCL buffer: see opencl.h. For CUDA's, see sharing.h. */
typedef int32_t mjpegcl_memory;
enum { MJPEGCL_MEMORY_HOST, MJPEGCL_MEMORY_DEVICE, MJPEGCL_MEMORY_CUDA };

/** A CMYK or YCCK frame is converted, and counts as RGB. */
typedef int32_t mjpegcl_color_space;
enum { MJPEGCL_COLOR_GRAY, MJPEGCL_COLOR_YCBCR, MJPEGCL_COLOR_RGB };

/** Full is 0 to 255. Limited is luma 16 to 235 and chroma 16 to 240. Only options take auto. */
typedef int32_t mjpegcl_range;
enum { MJPEGCL_RANGE_AUTO, MJPEGCL_RANGE_FULL, MJPEGCL_RANGE_LIMITED };

typedef int32_t mjpegcl_field_order;
enum { MJPEGCL_PROGRESSIVE, MJPEGCL_TOP_FIELD_FIRST, MJPEGCL_BOTTOM_FIELD_FIRST };

typedef int32_t mjpegcl_device_type;
enum { MJPEGCL_DEVICE_GPU, MJPEGCL_DEVICE_CPU, MJPEGCL_DEVICE_OTHER };

typedef int32_t mjpegcl_log_level;
enum { MJPEGCL_LOG_DEBUG = -2, MJPEGCL_LOG_INFO, MJPEGCL_LOG_WARNING, MJPEGCL_LOG_ERROR };

enum { MJPEGCL_MAX_PLANES = 3 };

/** The library's version, such as "0.2.0". */
MJPEGCL_API const char* mjpegcl_version(void);

/** The message of this thread's latest error, valid until its next one. Never NULL. */
MJPEGCL_API const char* mjpegcl_last_error(void);

/* ---- Devices */

typedef struct mjpegcl_device_info {
  size_t struct_size;
  int32_t index; /**< For mjpegcl_options.device; -1 for an adopted device. */
  mjpegcl_device_type type;
  int32_t compute_units;
  int32_t shares_host_memory; /**< Buffers are mapped, so there is no upload or download. */
  uint64_t memory_bytes;
  char name[256];
  char platform[256];
  char version[256]; /**< Of OpenCL. */
  char driver[256];
  uint8_t uuid[16]; /**< The same as in Vulkan, OpenGL and CUDA. Zeros if the driver states none. */
} mjpegcl_device_info;

/** Describes the OpenCL devices that can run the kernels, from 0 on. MJPEGCL_END past the last. */
MJPEGCL_API mjpegcl_result mjpegcl_get_device(size_t index, mjpegcl_device_info* info);

/* ---- Options */

/** An OpenCL context of the app's. See opencl.h. */
typedef struct mjpegcl_context mjpegcl_context;

/** The format, memory, scale, crop and output range, with the members from `width` to `upright`,
 * describe the default output, which a packet with no outputs gets. See mjpegcl_output. */
typedef struct mjpegcl_options {
  size_t struct_size;
  mjpegcl_format format;
  mjpegcl_memory memory; /**< Where frames arrive. With no OpenCL device, DEVICE is the host. */
  int32_t scale;         /**< 2, 4 or 8 decodes at 1/scale of the size, rounded up. */
  struct {
    int32_t x, y, width, height;
  } crop; /**< Of the scaled picture. A frame that it does not lie in fails. All zero: none. */
  mjpegcl_range input_range;  /**< Auto: limited if the frame has the comment CS=ITU601. */
  mjpegcl_range output_range; /**< For gray and YUV; auto keeps the input's. RGB is always full. */

  mjpegcl_route route;
  /** "gpu", "cpu", an index, "cuda:1" for the GPU that CUDA numbers so, or "cuda" for its current
   * one. NULL: "cuda" for MJPEGCL_MEMORY_CUDA; else the best GPU, else any device, else none. */
  const char* device;
  const mjpegcl_context* context; /**< If set, takes the place of `device`. */
  const char* kernel_cache;       /**< A folder. NULL: ~/.cache/mjpegcl. Empty: no cache. */

  int32_t threads;              /**< Zero: one a core. */
  int32_t batch;                /**< The most frames in a batch. */
  int32_t max_frames_in_flight; /**< 1 for live video. Zero: enough for full speed. */
  /** How long receiving waits for other threads to free frames. Zero: 1,000. Negative: no wait. */
  int32_t held_frames_timeout_ms;
  /** Bytes in the decoder's buffers, held frames included. Zero: the least of 8 GB, a quarter of
   * the device, and a share of what the limits of the process and its container allow. */
  size_t memory_budget;

  size_t max_packet_bytes; /**< A frame past one of these four limits fails. Zero: 256 MB. */
  int32_t max_width;       /**< Zero: 16,384. */
  int32_t max_height;      /**< Zero: 16,384. */
  int32_t max_scans;       /**< Zero: 256. */

  mjpegcl_log_level log_level;
  /** Called from any thread, one call at a time. It must not call the decoder. NULL: stderr. */
  void (*log)(void* log_user, mjpegcl_log_level level, const char* message);
  void* log_user;

  int32_t width; /**< To resize to. A side that is zero follows from the other; both: no resize. */
  int32_t height;
  mjpegcl_fit fit;
  mjpegcl_filter filter;
  int32_t upright;       /**< Not zero: applies each frame's orientation, ahead of the crop. */
  mjpegcl_matrix matrix; /**< Overrides that of every packet. */
} mjpegcl_options;

/* ---- Packets and destinations */

/** Lets go of `owner`. Called once, on any thread. It must not call the decoder. */
typedef void (*mjpegcl_release)(void* owner);

/** Memory of the caller's that a frame is decoded into. Immutable, so threads may share it. */
typedef struct mjpegcl_destination mjpegcl_destination;

typedef struct mjpegcl_host_plane {
  uint8_t* data;
  size_t size;
  size_t pitch; /**< Bytes from one row to the next. */
} mjpegcl_host_plane;

/** A frame that does not fit the planes fails, and bytes outside the picture are left alone. The
 * memory must live as long as frames use it: on MJPEGCL_OK, `release` (which may be NULL) is called
 * once the destination is destroyed and all its frames are freed. */
MJPEGCL_API mjpegcl_result mjpegcl_host_destination(const mjpegcl_host_plane* planes, size_t count,
                                                    mjpegcl_release release, void* owner,
                                                    mjpegcl_destination** destination);
/** May be called as soon as the last packet for it has been sent. */
MJPEGCL_API void mjpegcl_destination_destroy(mjpegcl_destination* destination);

/** What to make of a picture. The steps happen in the order of the members: scale, turn upright,
 * crop, resize, mirror, convert the samples. The bytes are those of Pillow's transpose, crop and
 * resize on libjpeg-turbo's pixels. The YUV formats are treated plane by plane. An output that
 * cannot be made fails by itself, and its frame has the reason. */
typedef struct mjpegcl_output {
  size_t struct_size;
  mjpegcl_format format;
  mjpegcl_memory memory; /**< Where it arrives if it has no destination. */
  mjpegcl_range range;   /**< For gray and YUV; auto keeps the input's. RGB is always full. */
  int32_t scale;         /**< 2, 4 or 8 decodes at 1/scale of the size, rounded up. */
  int32_t upright;       /**< Not zero: applies the source's orientation. */
  struct {
    int32_t x, y, width, height;
  } crop;        /**< Of the picture so far. All zero: none. */
  int32_t width; /**< To resize to. A side that is zero follows from the other; both: no resize. */
  int32_t height;
  mjpegcl_fit fit;
  mjpegcl_filter filter;
  uint8_t pad_color[3]; /**< Red, green and blue, whatever the format is. */
  int32_t mirror;       /**< Not zero: swaps left and right. */
  /** A floating-point sample is (byte / 255 - mean) / deviation. The channels are R, G, B or Y, Cb,
   * Cr, however the format orders them. A deviation of zero stands for one. */
  mjpegcl_sample_type sample_type;
  float mean[3];
  float deviation[3];
  const mjpegcl_destination* destination; /**< NULL: a buffer of the decoder's. */
} mjpegcl_output;

typedef struct mjpegcl_packet {
  size_t struct_size;
  const uint8_t* data; /**< A JPEG, or two for two fields. Must not change until released. */
  size_t size;
  mjpegcl_release release; /**< See mjpegcl_decoder_send(). */
  void* owner;
  int64_t timestamp; /**< Comes back in the frame, in whatever unit the caller likes. */
  uint64_t tag;      /**< Comes back in the frame. */
  uint32_t stream;   /**< The camera. Order is kept among the frames of one stream. */
  mjpegcl_field_order field_order; /**< Other than progressive: two fields, to be woven. */
  int32_t hidden_rows;             /**< Rows at the top that are not picture, as Avid has them. */
  const mjpegcl_destination* destination; /**< For the default output. NULL: the decoder's. */
  /** Not zero in a packet from a reader or a splitter that has no data and stands in for this many
   * lost frames. It decodes to one failed frame, with MJPEGCL_ERROR_FRAMES_LOST. */
  uint64_t lost_frames;
  const char* loss_cause; /**< NULL unless frames were lost. Valid until the packet is released. */
  mjpegcl_orientation orientation; /**< The container's. A frame's own EXIF tag overrides it. */
  mjpegcl_matrix matrix;           /**< The container's tag. */
  /** Not zero if a container that names its codec by a FourCC, such as AVI, held the packet. Only
   * there does the comment of Intel's JPEG library mean that the rows are stored bottom-up. */
  int32_t has_fourcc;
  uint32_t output_count; /**< Zero: the packet gets the decoder's default output. */
  /** What to make of the picture: see mjpegcl_frame_output(). The call copies them. */
  const mjpegcl_output* outputs;
  /** Not zero from a pipe or a camera. With the automatic route, the frame then never
   * waits for kernels to be compiled: libjpeg-turbo takes it meanwhile. */
  int32_t is_live;
  int32_t reserved;
} mjpegcl_packet;

/* ---- Frames */

typedef struct mjpegcl_plane {
  const uint8_t* data; /**< NULL on the device: see opencl.h and sharing.h. */
  size_t pitch;        /**< Bytes from one row to the next. */
  size_t row_bytes;    /**< Bytes of a row that are picture. */
  int32_t width;       /**< In pixels; a Cb and Cr pair of NV12 counts as one. */
  int32_t height;
  int32_t horizontal_subsampling; /**< How many pixels of the frame one sample covers. */
  int32_t vertical_subsampling;
} mjpegcl_plane;

/** Made by the library only. Valid until it is freed, even after its decoder is gone; any thread
 * may read or free it. The frames of a batch share a buffer, so one that is kept keeps all of that.
 */
typedef struct mjpegcl_frame {
  mjpegcl_status status;
  mjpegcl_result error; /**< What is wrong, unless the frame is clean. */
  const char* reason;   /**< Why it is not clean, or why it left a kernel route. Else empty. */
  uint64_t index;       /**< How many packets the decoder was sent before this one. */
  int64_t timestamp;
  uint64_t tag;
  uint32_t stream;
  mjpegcl_route route; /**< The route that it took. */
  int32_t width;       /**< Of these pixels, after every step of the output. */
  int32_t height;
  mjpegcl_format format;
  mjpegcl_color_space color_space; /**< Of the source; tells what MJPEGCL_FORMAT_YUV holds. */
  mjpegcl_range range;             /**< Of these pixels. */
  mjpegcl_field_order field_order;
  mjpegcl_memory memory;
  uint32_t plane_count; /**< Zero if the frame failed. */
  mjpegcl_plane planes[MJPEGCL_MAX_PLANES];
  /** With MJPEGCL_ERROR_FRAMES_LOST, how many frames of the input this one stands for. */
  uint64_t lost_frames;
  mjpegcl_sample_type sample_type;
  mjpegcl_matrix matrix;           /**< That these pixels have if YUV, or had if RGB. */
  mjpegcl_orientation orientation; /**< The source's, or none if the output has applied it. */
  uint32_t output_count;           /**< See mjpegcl_frame_output(). */
} mjpegcl_frame;

/** A frame describes the first output of its packet. This gives any of them as a frame of its own,
 * with its own status and pixels. Free both frames, in any order. */
MJPEGCL_API mjpegcl_result mjpegcl_frame_output(const mjpegcl_frame* frame, size_t number,
                                                const mjpegcl_frame** output);

MJPEGCL_API void mjpegcl_frame_free(const mjpegcl_frame* frame);

/* ---- The decoder */

/** Any threads may send and receive at once. Decoding by mjpegcl_decoder_decode(), and destroying,
 * need the decoder to themselves. Separate decoders have no threads or buffers in common. In a
 * child of fork(), an inherited decoder only gives errors. A new one works, on the CPU if the
 * parent had used OpenCL.
 */
typedef struct mjpegcl_decoder mjpegcl_decoder;

/** `options` may be NULL. */
MJPEGCL_API mjpegcl_result mjpegcl_decoder_create(const mjpegcl_options* options,
                                                  mjpegcl_decoder** decoder);
/** Resets first. */
MJPEGCL_API void mjpegcl_decoder_destroy(mjpegcl_decoder* decoder);

/** MJPEGCL_OK: the decoder has the packet. Its bytes are not copied, so it needs `release`, which
 * runs at the latest when this call has returned and the frame can be received.
 * MJPEGCL_AGAIN: no other thread made room within `timeout_ms` (negative: no limit). Receive a
 * frame and send again. After that result or an error, the packet is still the caller's. */
MJPEGCL_API mjpegcl_result mjpegcl_decoder_send(mjpegcl_decoder* decoder,
                                                const mjpegcl_packet* packet, int32_t timeout_ms);

/** Waits for the next frame. MJPEGCL_END if none is in flight; more packets may be sent then.
 * MJPEGCL_ERROR_FRAMES_HELD loses nothing: free some frames and call again. */
MJPEGCL_API mjpegcl_result mjpegcl_decoder_receive(mjpegcl_decoder* decoder,
                                                   const mjpegcl_frame** frame);
/** MJPEGCL_AGAIN if no frame is ready within `timeout_ms` (negative: no limit), which it also
 * waits for while nothing is in flight. */
MJPEGCL_API mjpegcl_result mjpegcl_decoder_try_receive(mjpegcl_decoder* decoder, int32_t timeout_ms,
                                                       const mjpegcl_frame** frame);

/** Decodes `count` packets to `count` frames, in their order, and waits for them. No frame may be
 * in flight, and all must fit in the memory budget. The packets stay the caller's: `release` is
 * neither needed nor called. */
MJPEGCL_API mjpegcl_result mjpegcl_decoder_decode(mjpegcl_decoder* decoder,
                                                  const mjpegcl_packet* packets, size_t count,
                                                  const mjpegcl_frame** frames);

/** Drops every frame in flight, as for a seek. On return all packets have been released. */
MJPEGCL_API mjpegcl_result mjpegcl_decoder_reset(mjpegcl_decoder* decoder);

/** Frees the buffers that are kept for reuse. `freed_bytes` may be NULL. */
MJPEGCL_API mjpegcl_result mjpegcl_decoder_release_idle_memory(mjpegcl_decoder* decoder,
                                                               size_t* freed_bytes);

/** Memory to read or receive packets into. A graphics card fetches large packets from it by itself,
 * which spares the CPU nearly all of its work on them. Getting it takes about 0.4 ms a megabyte, so
 * fill it with many packets and use it again. It is ordinary memory if no card is in use yet. It
 * does not count toward the budget, and may outlive the decoder. */
typedef struct mjpegcl_packet_memory {
  uint8_t* data;
  size_t size;
} mjpegcl_packet_memory;

MJPEGCL_API mjpegcl_result mjpegcl_decoder_allocate_for_packets(
    mjpegcl_decoder* decoder, size_t size, const mjpegcl_packet_memory** memory);
/** Once every packet in it has been released. */
MJPEGCL_API void mjpegcl_packet_memory_free(const mjpegcl_packet_memory* memory);

/** The device in use. MJPEGCL_ERROR_NO_DEVICE if libjpeg-turbo does all the work. */
MJPEGCL_API mjpegcl_result mjpegcl_decoder_get_device(const mjpegcl_decoder* decoder,
                                                      mjpegcl_device_info* info);

/* ---- Headers only */

typedef struct mjpegcl_frame_info {
  size_t struct_size;
  int32_t width;
  int32_t height;
  mjpegcl_color_space color_space;
  mjpegcl_range range;
  uint32_t component_count;
  struct {
    int32_t horizontal, vertical;
  } sampling[MJPEGCL_MAX_PLANES]; /**< The factors of the frame header (T.81 B.2.2). */
  int32_t restart_interval;       /**< In MCUs; zero if there are no restart markers. */
  int32_t aspect_width;           /**< The shape of a pixel; both zero if it is not stated. */
  int32_t aspect_height;
  char process[64];         /**< Such as "baseline" or "progressive". */
  char libjpeg_reason[256]; /**< Why it takes the libjpeg route. Empty if the kernels take it. */
  mjpegcl_orientation orientation; /**< `width` and `height` are as stored. */
  int32_t field_count;             /**< If it is 2, `height` is that of one field. */
  int32_t hidden_rows;             /**< As in mjpegcl_packet. */
  int32_t reserved;
} mjpegcl_frame_info;

/** Reads the headers up to the first scan. Gives the error that a decoder would fail the frame with
 * for its headers. Of `options`, which may be NULL, only the limits count. */
MJPEGCL_API mjpegcl_result mjpegcl_probe(const uint8_t* data, size_t size,
                                         const mjpegcl_options* options, mjpegcl_frame_info* info);
/** As mjpegcl_probe(), but heeds what the packet says of the orientation, fields and hidden rows.
 */
MJPEGCL_API mjpegcl_result mjpegcl_probe_packet(const mjpegcl_packet* packet,
                                                const mjpegcl_options* options,
                                                mjpegcl_frame_info* info);

/** The packet as a file that any viewer opens, with nothing encoded again: it gets the standard
 * Huffman tables if it uses them unstated. Call jpeg->release(jpeg->owner) when you are done. Of
 * `options`, which may be NULL, only the limits count. */
MJPEGCL_API mjpegcl_result mjpegcl_standalone_jpeg(const mjpegcl_packet* packet,
                                                   const mjpegcl_options* options,
                                                   mjpegcl_packet* jpeg);

/** The size that `output` has for such a frame, or the error that it would fail with for its crop
 * or its size. Of `options`, which may be NULL, only the limits count. */
MJPEGCL_API mjpegcl_result mjpegcl_output_size(const mjpegcl_frame_info* info,
                                               const mjpegcl_output* output,
                                               const mjpegcl_options* options, int32_t* width,
                                               int32_t* height);

/* ---- The splitter */

/** Cuts a raw MJPEG stream or a multipart body, in pieces of any size, into packets. Junk between
 * frames is dropped, unless a frame was lost in it. One thread at a time. */
typedef struct mjpegcl_splitter mjpegcl_splitter;

/** Of `options`, which may be NULL, only the limits count. */
MJPEGCL_API mjpegcl_result mjpegcl_splitter_create(const mjpegcl_options* options,
                                                   mjpegcl_splitter** splitter);
MJPEGCL_API void mjpegcl_splitter_destroy(mjpegcl_splitter* splitter);
/** Takes the next bytes of the stream, and copies what it needs. */
MJPEGCL_API mjpegcl_result mjpegcl_splitter_push(mjpegcl_splitter* splitter, const uint8_t* data,
                                                 size_t size);
/** Ends the stream, which brings out a last frame that has no EOI. */
MJPEGCL_API mjpegcl_result mjpegcl_splitter_finish(mjpegcl_splitter* splitter);
/** Fills in the oldest packet: `tag` is its byte offset, and `timestamp` counts the frames. Send
 * it, or call packet.release(packet.owner). MJPEGCL_AGAIN if no whole frame is there. */
MJPEGCL_API mjpegcl_result mjpegcl_splitter_next(mjpegcl_splitter* splitter,
                                                 mjpegcl_packet* packet);

#ifdef __cplusplus
}
#endif
