find_package(hwy REQUIRED)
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
  c_api/sharing.cpp
  c_api/splitter.cpp
  cuda/driver.cpp
  cuda/memory.cpp
  cuda/readers.cpp
  fallback/blend_rows.cpp
  fallback/convert.cpp
  fallback/decode.cpp
  fallback/idct_probe.cpp
  fallback/libjpeg.cpp
  fallback/reference_decoder.cpp
  fallback/render.cpp
  fallback/resize.cpp
  fallback/resize_rows.cpp
  interop/opencl.cpp
  interop/sharing.cpp
  jpeg/coefficient_reader.cpp
  jpeg/exif.cpp
  jpeg/frame_finder.cpp
  jpeg/gap_watcher.cpp
  jpeg/header.cpp
  jpeg/header_detection.cpp
  jpeg/host_huffman.cpp
  jpeg/huffman_tables.cpp
  jpeg/parser.cpp
  jpeg/scan_bytes.cpp
  jpeg/scan_reader.cpp
  jpeg/splitter.cpp
  jpeg/standalone.cpp
  jpeg/strands.cpp
  jpeg/stream_parser.cpp
  jpeg/token_tables.cpp
  jpeg/unstuff.cpp
  kernel_routes/back_end.cpp
  kernel_routes/batch_layout.cpp
  kernel_routes/color_stage.cpp
  kernel_routes/describe.cpp
  kernel_routes/device_route.cpp
  kernel_routes/host_route.cpp
  kernel_routes/kernel_batch.cpp
  kernel_routes/lane.cpp
  kernel_routes/launch.cpp
  kernel_routes/picture_grid.cpp
  kernel_routes/program.cpp
  kernel_routes/resize_stage.cpp
  kernel_routes/resize_tables.cpp
  kernel_routes/stuffed_scans.cpp
  memory/buffer_pool.cpp
  memory/packet_buffers.cpp
  opencl/cuda_memory.cpp
  opencl/device.cpp
  opencl/device_memory.cpp
  opencl/external_memory.cpp
  opencl/program_cache.cpp
  opencl/queue.cpp
  picture/checks.cpp
  picture/conversion.cpp
  picture/destination.cpp
  picture/frame_plan.cpp
  picture/framing.cpp
  picture/geometry.cpp
  picture/orientation.cpp
  picture/probe.cpp
  picture/sample_table.cpp
  picture/status.cpp
  picture/storage.cpp
  picture/taps.cpp
  pipeline/decoder.cpp
  pipeline/deferred_device.cpp
  pipeline/pipeline.cpp
  runtime/log.cpp
  runtime/process.cpp
  runtime/resources.cpp
  runtime/thread_pool.cpp
  scheduler/batch.cpp
  scheduler/cpu_steps.cpp
  scheduler/draft.cpp
  scheduler/engine.cpp
  scheduler/job.cpp
  scheduler/libjpeg_back_end.cpp
  scheduler/output_layout.cpp
  scheduler/parked_jobs.cpp
  scheduler/rehearsals.cpp
  scheduler/scheduler.cpp
)
target_include_directories(mjpegcl_internal PUBLIC include . ${PROJECT_SOURCE_DIR}/kernels)
target_compile_definitions(mjpegcl_internal PRIVATE MJPEGCL_VERSION="${PROJECT_VERSION}")
# Left to itself, GCC keeps a strand's position and state in one vector register, which is slower.
set_source_files_properties(jpeg/strands.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
# A fused multiply-add rounds differently, and the weights of a resize would not be Pillow's.
set_source_files_properties(picture/taps.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
# Highway includes these files once for each instruction set.
set_source_files_properties(fallback/blend_rows.cpp jpeg/scan_bytes.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set(dependencies hwy::hwy JPEG::JPEG OpenCL::OpenCL spdlog::spdlog Threads::Threads ${CMAKE_DL_LIBS})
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
                        STATIC_REQUIRES libhwy libjpeg OpenCL spdlog)

if(PROJECT_IS_TOP_LEVEL OR MJPEGCL_INSTALL)
  add_subdirectory(input)
else()
  add_subdirectory(input EXCLUDE_FROM_ALL) # Built only if the app links it.
endif()
add_subdirectory(compare EXCLUDE_FROM_ALL)
add_subdirectory(loader EXCLUDE_FROM_ALL)
