find_package(JPEG REQUIRED)
find_package(OpenCL REQUIRED)

function(add_example name source)
  add_executable(example-${name} ${source})
  target_link_libraries(example-${name} PRIVATE mjpegcl::input ${ARGN})
endfunction()

add_example(brightness brightness.cpp)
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

find_package(OpenGL QUIET COMPONENTS OpenGL EGL)
find_package(Vulkan 1.3.204 QUIET)
if(OpenGL_EGL_FOUND AND OpenGL_OpenGL_FOUND AND Vulkan_FOUND)
  add_example(texture texture/main.cpp Vulkan::Vulkan OpenGL::EGL OpenGL::OpenGL ${CMAKE_DL_LIBS})
  target_sources(example-texture PRIVATE texture/gl_texture.cpp texture/vulkan_image.cpp)
endif()

# Not by default, since an nvcc that is there may not accept the machine's C++ compiler. It is
# called directly, because CMake before 3.25.2 cannot ask it for C++20.
option(MJPEGCL_BUILD_CUDA_EXAMPLE "Build the example that needs nvcc 12 or later" OFF)
if(MJPEGCL_BUILD_CUDA_EXAMPLE)
  find_package(CUDAToolkit 12 REQUIRED)
  add_custom_command(OUTPUT cuda_consumer.o DEPENDS cuda_consumer.cu mjpegcl
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -I${PROJECT_SOURCE_DIR}/lib/include
            $<$<BOOL:${MJPEGCL_WERROR}>:-Werror=all-warnings> -c
            ${CMAKE_CURRENT_SOURCE_DIR}/cuda_consumer.cu COMMAND_EXPAND_LISTS)
  add_example(cuda-consumer cuda_consumer.o CUDA::cudart_static)
  set_target_properties(example-cuda-consumer PROPERTIES LINKER_LANGUAGE CXX)
endif()

# Makes a clip for the demo, and for these to run on.
set(tests ${PROJECT_SOURCE_DIR}/tests)
add_executable(make-clip ${tests}/support/make_clip.cpp ${tests}/support/encoder.cpp)
target_include_directories(make-clip PRIVATE ${tests} ${PROJECT_SOURCE_DIR}/lib/include)
target_link_libraries(make-clip PRIVATE JPEG::JPEG)
