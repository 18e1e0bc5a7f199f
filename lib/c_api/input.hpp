// What the C functions of the input library share.
#pragma once

#include "c_api/convert.hpp"

#include <mjpegcl/reader.h>
#include <mjpegcl/reader.hpp>

namespace mjpegcl::c_api {

template <>
inline constexpr std::size_t first_size<mjpegcl_reader_options> = offsetof(mjpegcl_reader_options,
                                                                           track);
template <>
inline constexpr std::size_t first_size<mjpegcl_stream_info> = offsetof(mjpegcl_stream_info,
                                                                        start_time);

/// Null gives the defaults.
ReaderOptions reader_options_from_c(const mjpegcl_reader_options* given);
void write_stream_info(const StreamInfo& stream, mjpegcl_stream_info* info);

} // namespace mjpegcl::c_api
