/* The C headers compile as C99, and their structs keep the layout of the first release. A struct
 * with `struct_size` may grow; it must end without padding, which an old program leaves unset. */
#include <mjpegcl/cameras.h>
#include <mjpegcl/clip.h>
#include <mjpegcl/opencl.h>
#include <mjpegcl/reader.h>
#include <mjpegcl/sharing.h>

#define HOLDS(name, condition) typedef char holds_##name[sizeof(void*) != 8 || (condition) ? 1 : -1]
#define AT(type, member, offset) HOLDS(type##_##member, offsetof(type, member) == (offset))
#define ENDS_WITH(type, member, size)                                                              \
  HOLDS(type##_end, offsetof(type, member) + (size) == sizeof(type))

AT(mjpegcl_options, log_user, 128);
AT(mjpegcl_options, width, 136);
ENDS_WITH(mjpegcl_options, matrix, 4);
AT(mjpegcl_packet, destination, 72);
AT(mjpegcl_packet, lost_frames, 80);
AT(mjpegcl_packet, orientation, 96);
ENDS_WITH(mjpegcl_packet, reserved, 4);
AT(mjpegcl_output, destination, 96);
ENDS_WITH(mjpegcl_output, destination, sizeof(void*));
AT(mjpegcl_reader_options, limits, 32);
AT(mjpegcl_reader_options, track, 40);
ENDS_WITH(mjpegcl_reader_options, reserved, 4);
AT(mjpegcl_device_info, driver, 800);
ENDS_WITH(mjpegcl_device_info, uuid, 16);
AT(mjpegcl_frame_info, libjpeg_reason, 128);
AT(mjpegcl_frame_info, orientation, 384);
ENDS_WITH(mjpegcl_frame_info, reserved, 4);
AT(mjpegcl_stream_info, frame_count, 40);
AT(mjpegcl_stream_info, start_time, 48);
AT(mjpegcl_frame, planes, 80);
HOLDS(plane_size, sizeof(mjpegcl_plane) == 40);
HOLDS(host_plane_size, sizeof(mjpegcl_host_plane) == 24);
HOLDS(shared_plane_size, sizeof(mjpegcl_shared_plane) == 16);
HOLDS(device_plane_size, sizeof(mjpegcl_device_plane) == 24);
