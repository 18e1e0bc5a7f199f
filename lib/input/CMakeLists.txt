find_package(PkgConfig)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(LIBAV QUIET IMPORTED_TARGET libavformat>=58.76 libavcodec libavutil)
endif()
option(MJPEGCL_WITH_LIBAVFORMAT "Read AVI, MOV, MP4, Matroska, http and rtsp" ${LIBAV_FOUND})

add_library(mjpegcl_input ${library_type}
  address.cpp
  byte_stream.cpp
  file_list.cpp
  file_stream.cpp
  raw_source.cpp
  read_ahead.cpp
  reader.cpp
  sniff.cpp
)
add_library(mjpegcl::input ALIAS mjpegcl_input)
target_include_directories(mjpegcl_input PRIVATE ..)
target_link_libraries(mjpegcl_input PUBLIC mjpegcl PRIVATE Threads::Threads)
set_target_properties(mjpegcl_input PROPERTIES
  EXPORT_NAME input VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

if(NOT MJPEGCL_WITH_LIBAVFORMAT)
  message(STATUS "Without libavformat: only raw streams and JPEG files can be read")
  target_sources(mjpegcl_input PRIVATE without_libav.cpp)
elseif(LIBAV_FOUND)
  target_sources(mjpegcl_input PRIVATE
    container_info.cpp container_source.cpp fields.cpp http_stream.cpp libav.cpp)
  target_link_libraries(mjpegcl_input PRIVATE PkgConfig::LIBAV)
else()
  message(FATAL_ERROR "MJPEGCL_WITH_LIBAVFORMAT needs pkg-config and libavformat 58.76 or later")
endif()
