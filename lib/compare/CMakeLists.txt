# What the CLI and the benchmark share to compare a decoder with libjpeg-turbo. It is not installed.
add_library(mjpegcl_compare STATIC pixel_difference.cpp reference_threads.cpp ../runtime/resources.cpp)
target_include_directories(mjpegcl_compare PUBLIC ..)
target_link_libraries(mjpegcl_compare PUBLIC mjpegcl Threads::Threads)
