# Turns files, bytes and videos into arrays. It uses only the public API, and the Python package is
# a thin layer over it.
add_library(mjpegcl_loader STATIC
  array.cpp
  assemble.cpp
  augment.cpp
  camera_arrays.cpp
  files.cpp
  loader.cpp
  shared_decoder.cpp
  sources.cpp
)
target_include_directories(mjpegcl_loader PUBLIC ..)
target_link_libraries(mjpegcl_loader PUBLIC mjpegcl_input PRIVATE spdlog::spdlog Threads::Threads)
