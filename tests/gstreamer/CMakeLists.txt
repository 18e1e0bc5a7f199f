find_package(PkgConfig REQUIRED)
pkg_check_modules(GSTREAMER_APP REQUIRED IMPORTED_TARGET gstreamer-app-1.0 gstreamer-video-1.0)

mjpegcl_add_test(gstreamer
  SOURCES pictures_test.cpp pipeline.cpp streaming_test.cpp ../support/frames.cpp
  LIBRARIES mjpegcl::mjpegcl PkgConfig::GSTREAMER_APP)
target_compile_definitions(gstreamer-test PRIVATE PLUGIN="$<TARGET_FILE:gstmjpegcl>")
add_dependencies(gstreamer-test gstmjpegcl)
set_tests_properties(gstreamer PROPERTIES ENVIRONMENT G_DEBUG=fatal-criticals)
