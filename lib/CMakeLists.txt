find_package(JPEG REQUIRED)
find_package(OpenCL REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)

file(GLOB kernel_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*)
add_custom_command(OUTPUT kernel_sources.cpp
  COMMAND ${CMAKE_COMMAND} -DKERNELS=${PROJECT_SOURCE_DIR}/kernels -DOUTPUT=kernel_sources.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
  DEPENDS ${kernel_files} ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
  COMMENT "Embedding the kernels")

# The library's code with its internal headers, for the tests and the benchmark.
add_library(mjpegcl_internal OBJECT
  kernel_sources.cpp
  names.cpp
  c_api/boundary.cpp
  c_api/convert.cpp
  c_api/decoder.cpp
  c_api/info.cpp
  c_api/opencl.cpp
  c_api/splitter.cpp
  jpeg/copy_data.cpp
  jpeg/header.cpp
  jpeg/host_huffman.cpp
  jpeg/huffman_tables.cpp
  jpeg/parser.cpp
  jpeg/probe.cpp
  jpeg/strands.cpp
  jpeg/token_tables.cpp
  jpeg/unstuff.cpp
  opencl/buffer_pool.cpp
  opencl/device.cpp
  opencl/program_cache.cpp
  opencl/queue.cpp
  picture/geometry.cpp
  picture/storage.cpp
  pipeline/batch.cpp
  pipeline/batch_layout.cpp
  pipeline/decoder.cpp
  pipeline/describe.cpp
  pipeline/engine.cpp
  pipeline/grid.cpp
  pipeline/interop.cpp
  pipeline/job.cpp
  pipeline/lane.cpp
  pipeline/log.cpp
  pipeline/pipeline.cpp
  pipeline/prepare.cpp
  pipeline/program.cpp
  pipeline/storage.cpp
  pipeline/thread_pool.cpp
  reference/convert.cpp
  reference/libjpeg.cpp
  reference/reference_decoder.cpp
  reference/render.cpp
  jpeg/frame_finder.cpp
  jpeg/frame_signs.cpp
  jpeg/gap_watcher.cpp
  jpeg/markers.cpp
  jpeg/splitter.cpp
  jpeg/stream_parser.cpp
)
target_include_directories(mjpegcl_internal PUBLIC include . ${PROJECT_SOURCE_DIR}/kernels)
target_compile_definitions(mjpegcl_internal PRIVATE MJPEGCL_VERSION="${PROJECT_VERSION}")
# Left to itself, GCC keeps a strand's position and state in one vector register, which is slower.
set_source_files_properties(jpeg/strands.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
set(dependencies JPEG::JPEG OpenCL::OpenCL spdlog::spdlog Threads::Threads)
target_link_libraries(mjpegcl_internal PUBLIC ${dependencies})

if(MJPEGCL_STATIC)
  set(library_type STATIC)
else()
  set(library_type SHARED)
endif()

add_library(mjpegcl ${library_type} $<TARGET_OBJECTS:mjpegcl_internal>)
target_compile_features(mjpegcl PUBLIC cxx_std_20)
target_include_directories(mjpegcl PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(mjpegcl PRIVATE ${dependencies})
mjpegcl_publish_library(mjpegcl AS mjpegcl DESCRIPTION ${PROJECT_DESCRIPTION}
                        STATIC_REQUIRES libjpeg OpenCL spdlog)

if(PROJECT_IS_TOP_LEVEL OR MJPEGCL_INSTALL)
  add_subdirectory(input)
else()
  add_subdirectory(input EXCLUDE_FROM_ALL) # Built only if the app links it.
endif()
