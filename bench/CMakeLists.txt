option(MJPEGCL_WITH_NVJPEG "Measure nvJPEG too, if it and the CUDA toolkit are found" ON)

find_package(Boost REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(JPEG REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)

add_library(mjpegcl_bench STATIC
  clips/clip.cpp
  clips/coefficients.cpp
  clips/encoder.cpp
  clips/film.cpp
  clips/picture.cpp
  clips/untuned.cpp
  commands/camera_wall.cpp
  commands/cameras.cpp
  commands/conditions.cpp
  commands/ladder.cpp
  commands/main_run.cpp
  commands/make_clips.cpp
  commands/matrix.cpp
  commands/matrix_features.cpp
  commands/matrix_programs.cpp
  commands/memory.cpp
  commands/mock_cameras.cpp
  commands/outputs.cpp
  commands/session.cpp
  commands/sweep.cpp
  commands/transfers.cpp
  contenders/bursts.cpp
  contenders/c_api.cpp
  contenders/destinations.cpp
  contenders/libjpeg.cpp
  contenders/library.cpp
  contenders/packet_memory.cpp
  contenders/pixels.cpp
  contenders/programs.cpp
  contenders/rungs.cpp
  contenders/seeking.cpp
  measure/accounting.cpp
  measure/device.cpp
  measure/link.cpp
  measure/race.cpp
  measure/statistics.cpp
  report/charts.cpp
  report/html.cpp
  report/json.cpp
  report/table.cpp
  report/verdict.cpp
)
target_include_directories(mjpegcl_bench PUBLIC .)
# It takes the zigzag order from the library's headers.
set_source_files_properties(clips/coefficients.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/kernels)
target_link_libraries(mjpegcl_bench
  PUBLIC mjpegcl_compare
  PRIVATE mjpegcl::input Boost::headers fmt::fmt JPEG::JPEG nlohmann_json::nlohmann_json OpenCL::OpenCL)

# The ladder's kernels, behind the library's functions that they call.
set(rungs_files layout.h common.cl instructions.cl bit_reader.cl iqzz.cl idct.cl)
list(TRANSFORM rungs_files PREPEND ${PROJECT_SOURCE_DIR}/kernels/)
foreach(file IN LISTS rungs_files ITEMS ${CMAKE_CURRENT_SOURCE_DIR}/contenders/rungs.cl)
  file(READ ${file} text)
  string(APPEND rungs_source "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
file(CONFIGURE OUTPUT rungs_source.hpp @ONLY
     CONTENT "inline constexpr const char* rungs_source = R\"cl(@rungs_source@)cl\";\n")
target_include_directories(mjpegcl_bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

if(MJPEGCL_WITH_NVJPEG)
  find_package(CUDAToolkit QUIET)
  find_path(NVJPEG_INCLUDE_DIR nvjpeg.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  find_library(NVJPEG_LIBRARY nvjpeg HINTS ${CUDAToolkit_LIBRARY_DIR})
endif()
if(MJPEGCL_WITH_NVJPEG AND CUDAToolkit_FOUND AND NVJPEG_INCLUDE_DIR AND NVJPEG_LIBRARY)
  message(STATUS "mjpegcl-bench measures nvJPEG: ${NVJPEG_LIBRARY}")
  target_sources(mjpegcl_bench PRIVATE contenders/nvjpeg.cpp contenders/nvjpeg_lane.cpp)
  target_include_directories(mjpegcl_bench SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${NVJPEG_INCLUDE_DIR})
  # The static runtime looks for the driver only when it is called, so the program runs with none.
  target_link_libraries(mjpegcl_bench PRIVATE ${NVJPEG_LIBRARY} CUDA::cudart_static)
else()
  target_sources(mjpegcl_bench PRIVATE contenders/nvjpeg_absent.cpp)
endif()

add_executable(mjpegcl-bench main.cpp)
target_link_libraries(mjpegcl-bench PRIVATE mjpegcl_bench CLI11::CLI11)
mjpegcl_set_install_rpath(mjpegcl-bench ${CMAKE_INSTALL_BINDIR})
install(TARGETS mjpegcl-bench COMPONENT bench)
