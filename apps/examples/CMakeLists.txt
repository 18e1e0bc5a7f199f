find_package(JPEG REQUIRED)
find_package(OpenCL REQUIRED)

function(add_example name source)
  add_executable(example-${name} ${source})
  target_link_libraries(example-${name} PRIVATE mjpegcl::input ${ARGN})
endfunction()

add_example(decode decode.cpp)
add_example(decode-c decode.c)
add_example(mosaic mosaic.cpp)
add_example(own-kernel own_kernel.cpp OpenCL::OpenCL)

# Debian has OpenCV's CMake files only in the package that pulls in every module.
find_path(OPENCV_INCLUDE_DIR opencv2/core/ocl.hpp PATH_SUFFIXES opencv4)
find_library(OPENCV_CORE_LIBRARY opencv_core)
if(OPENCV_INCLUDE_DIR AND OPENCV_CORE_LIBRARY)
  add_example(opencv opencv.cpp OpenCL::OpenCL ${OPENCV_CORE_LIBRARY})
  target_include_directories(example-opencv SYSTEM PRIVATE ${OPENCV_INCLUDE_DIR})
endif()

# Makes a clip for the demo, and for these to run on.
set(tests ${PROJECT_SOURCE_DIR}/tests)
add_executable(make-clip ${tests}/support/make_clip.cpp ${tests}/support/encoder.cpp)
target_include_directories(make-clip PRIVATE ${tests} ${PROJECT_SOURCE_DIR}/lib/include)
target_link_libraries(make-clip PRIVATE JPEG::JPEG)
