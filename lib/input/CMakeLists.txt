find_package(PkgConfig)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(MJPEGCL_LIBAV QUIET libavformat>=58.76 libavcodec libavutil)
  pkg_check_modules(MJPEGCL_CURL QUIET libcurl>=7.66)
endif()
option(MJPEGCL_WITH_LIBAVFORMAT "Read containers such as AVI and MOV" ${MJPEGCL_LIBAV_FOUND})
if(MJPEGCL_WITH_LIBAVFORMAT AND MJPEGCL_CURL_FOUND)
  set(reads_addresses ON)
endif()
option(MJPEGCL_WITH_LIBCURL "Read http and rtsp addresses" ${reads_addresses})

add_library(mjpegcl_input ${library_type}
  ../c_api/cameras.cpp
  ../c_api/clip.cpp
  ../c_api/reader.cpp
  ../runtime/resources.cpp
  ../runtime/thread_pool.cpp
  address.cpp
  byte_stream.cpp
  clip/clip.cpp
  clip/packet_memory.cpp
  clip/scan_index.cpp
  file_list.cpp
  file_stream.cpp
  folder.cpp
  live/cameras.cpp
  live/reconnecting_source.cpp
  live/webcam_device.cpp
  live/webcam_source.cpp
  name_order.cpp
  raw_source.cpp
  read_ahead.cpp
  reader.cpp
  recovery_source.cpp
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
target_link_libraries(mjpegcl_input PUBLIC mjpegcl PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

# The reader loads these libraries when an input needs them, so it is not linked against them.
function(mjpegcl_load_on_first_use module)
  target_include_directories(mjpegcl_input SYSTEM PRIVATE ${${module}_INCLUDE_DIRS})
  set_property(TARGET mjpegcl_input APPEND PROPERTY BUILD_RPATH ${${module}_LIBRARY_DIRS})
endfunction()

if(NOT MJPEGCL_WITH_LIBAVFORMAT)
  message(STATUS "Without libavformat: no container can be read")
  target_sources(mjpegcl_input PRIVATE without_libavformat.cpp)
elseif(MJPEGCL_LIBAV_FOUND)
  target_sources(mjpegcl_input PRIVATE
    container/container_index.cpp
    container/container_source.cpp
    container/demuxer.cpp
    container/description.cpp
    container/file_end.cpp
    container/gap.cpp
    container/index_tracker.cpp
    container/indexed_frames.cpp
    container/loss_detector.cpp
    container/recent_frames.cpp
    container/stray_bytes.cpp
    container/tracks.cpp
  )
  mjpegcl_load_on_first_use(MJPEGCL_LIBAV)
else()
  message(FATAL_ERROR "MJPEGCL_WITH_LIBAVFORMAT needs pkg-config and libavformat 58.76")
endif()

if(NOT MJPEGCL_WITH_LIBCURL)
  target_sources(mjpegcl_input PRIVATE without_libcurl.cpp)
elseif(MJPEGCL_CURL_FOUND)
  target_sources(mjpegcl_input PRIVATE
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
  mjpegcl_load_on_first_use(MJPEGCL_CURL)
else()
  message(FATAL_ERROR "MJPEGCL_WITH_LIBCURL needs pkg-config and libcurl 7.66")
endif()

mjpegcl_publish_library(mjpegcl_input AS input DESCRIPTION "Files, pipes and cameras for mjpegcl"
                        REQUIRES mjpegcl)
