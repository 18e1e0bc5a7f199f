find_package(PkgConfig)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(GSTREAMER QUIET IMPORTED_TARGET gstreamer-video-1.0>=1.20)
endif()
if(NOT GSTREAMER_FOUND)
  message(STATUS "Without GStreamer 1.20: mjpegcldec is not built")
  return()
endif()

add_library(gstmjpegcl MODULE
  delivery_thread.cpp element.cpp formats.cpp input.cpp output_pad.cpp stream.cpp)
target_compile_definitions(gstmjpegcl PRIVATE MJPEGCL_VERSION="${PROJECT_VERSION}")
target_link_libraries(gstmjpegcl PRIVATE mjpegcl::mjpegcl PkgConfig::GSTREAMER)
# A folder of its own, since GStreamer loads every library on GST_PLUGIN_PATH.
set_target_properties(gstmjpegcl PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gstreamer-1.0)

# As far below our prefix as GStreamer's plugins are below its own.
pkg_get_variable(its_prefix gstreamer-1.0 prefix)
pkg_get_variable(its_plugins gstreamer-1.0 pluginsdir)
file(RELATIVE_PATH plugin_folder ${its_prefix} ${its_plugins})
mjpegcl_set_install_rpath(gstmjpegcl ${plugin_folder})
install(TARGETS gstmjpegcl DESTINATION ${plugin_folder})
