find_package(PkgConfig)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(MJPEGCL_LIBAV QUIET IMPORTED_TARGET
                    libavformat>=58.76 libavcodec libavutil libcurl>=7.66)
endif()
option(MJPEGCL_WITH_LIBAVFORMAT "Read containers such as AVI and MOV, http and rtsp" ${MJPEGCL_LIBAV_FOUND})

add_library(mjpegcl_input ${library_type}
  ../c_api/reader.cpp
  address.cpp
  byte_stream.cpp
  file_list.cpp
  file_stream.cpp
  folder.cpp
  name_order.cpp
  raw_source.cpp
  read_ahead.cpp
  reader.cpp
  sniff.cpp
  source.cpp
  text.cpp
  time/frame_rate.cpp
  time/part_clock.cpp
  time/receiver.cpp
  time/timeline.cpp
  time/timing.cpp
)
target_include_directories(mjpegcl_input PRIVATE ..)
target_link_libraries(mjpegcl_input PUBLIC mjpegcl PRIVATE Threads::Threads)

if(NOT MJPEGCL_WITH_LIBAVFORMAT)
  message(STATUS "Without libavformat and libcurl: only raw streams and JPEG files can be read")
  target_sources(mjpegcl_input PRIVATE without_libav.cpp)
elseif(MJPEGCL_LIBAV_FOUND)
  target_sources(mjpegcl_input PRIVATE
    container/container_source.cpp
    container/demuxer.cpp
    container/description.cpp
    container/gap.cpp
    container/index_cursor.cpp
    container/loss_detector.cpp
    container/recent_frames.cpp
    container/remains.cpp
    container/tail.cpp
    container/tracks.cpp
    network/byte_meter.cpp
    network/depacketiser.cpp
    network/http_stream.cpp
    network/jpeg_payload.cpp
    network/jpeg_rebuilder.cpp
    network/location.cpp
    network/rtp.cpp
    network/rtsp_session.cpp
    network/rtsp_source.cpp
    network/sdp.cpp
    network/transfer.cpp
  )
  target_link_libraries(mjpegcl_input PRIVATE PkgConfig::MJPEGCL_LIBAV)
  set(libav_modules libavformat libavcodec libavutil libcurl)
else()
  message(FATAL_ERROR "MJPEGCL_WITH_LIBAVFORMAT needs pkg-config, libavformat 58.76 and libcurl 7.66")
endif()

mjpegcl_publish_library(mjpegcl_input AS input DESCRIPTION "Files, pipes and cameras for mjpegcl"
                        REQUIRES mjpegcl STATIC_REQUIRES ${libav_modules})
