// The parts of FFmpeg that the reader uses. They are loaded when the first container is opened.
#pragma once

#include "input/lazy_function.hpp"

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/display.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/opt.h>
#include <libavutil/parseutils.h>
}

#define MJPEGCL_HAS_INDEX_FUNCTIONS (LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(58, 78, 100))
#define MJPEGCL_HAS_CODED_SIDE_DATA (LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(60, 16, 100))

namespace mjpegcl::input {

/// It depends on libavcodec and libavutil, so their functions are found through it too.
inline constexpr const char* libavformat =
    "libavformat.so." AV_STRINGIFY(LIBAVFORMAT_VERSION_MAJOR);

MJPEGCL_LAZY_FUNCTION(libavformat, av_dict_get);
MJPEGCL_LAZY_FUNCTION(libavformat, av_display_rotation_get);
MJPEGCL_LAZY_FUNCTION(libavformat, av_find_input_format);
MJPEGCL_LAZY_FUNCTION(libavformat, av_fourcc_make_string);
MJPEGCL_LAZY_FUNCTION(libavformat, av_free);
MJPEGCL_LAZY_FUNCTION(libavformat, av_freep);
MJPEGCL_LAZY_FUNCTION(libavformat, av_get_media_type_string);
MJPEGCL_LAZY_FUNCTION(libavformat, av_log_set_level);
MJPEGCL_LAZY_FUNCTION(libavformat, av_malloc);
MJPEGCL_LAZY_FUNCTION(libavformat, av_opt_set);
MJPEGCL_LAZY_FUNCTION(libavformat, av_packet_alloc);
MJPEGCL_LAZY_FUNCTION(libavformat, av_packet_free);
MJPEGCL_LAZY_FUNCTION(libavformat, av_packet_unref);
MJPEGCL_LAZY_FUNCTION(libavformat, av_parse_time);
MJPEGCL_LAZY_FUNCTION(libavformat, av_probe_input_format2);
MJPEGCL_LAZY_FUNCTION(libavformat, av_read_frame);
MJPEGCL_LAZY_FUNCTION(libavformat, av_reduce);
MJPEGCL_LAZY_FUNCTION(libavformat, av_rescale_q);
MJPEGCL_LAZY_FUNCTION(libavformat, av_seek_frame);
MJPEGCL_LAZY_FUNCTION(libavformat, av_strerror);
MJPEGCL_LAZY_FUNCTION(libavformat, avcodec_descriptor_get);
MJPEGCL_LAZY_FUNCTION(libavformat, avcodec_get_name);
MJPEGCL_LAZY_FUNCTION(libavformat, avformat_alloc_context);
MJPEGCL_LAZY_FUNCTION(libavformat, avformat_close_input);
MJPEGCL_LAZY_FUNCTION(libavformat, avformat_open_input);
MJPEGCL_LAZY_FUNCTION(libavformat, avio_alloc_context);
MJPEGCL_LAZY_FUNCTION(libavformat, avio_context_free);
MJPEGCL_LAZY_FUNCTION(libavformat, avio_seek);
#if MJPEGCL_HAS_INDEX_FUNCTIONS
MJPEGCL_LAZY_FUNCTION(libavformat, avformat_index_get_entries_count);
MJPEGCL_LAZY_FUNCTION(libavformat, avformat_index_get_entry);
#endif
#if MJPEGCL_HAS_CODED_SIDE_DATA
MJPEGCL_LAZY_FUNCTION(libavformat, av_packet_side_data_get);
#else
MJPEGCL_LAZY_FUNCTION(libavformat, av_stream_get_side_data);
#endif

} // namespace mjpegcl::input
