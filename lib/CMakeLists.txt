find_package(JPEG REQUIRED)
find_package(OpenCL REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)

# The library's code with its internal headers, for the tests and the benchmark.
add_library(mjpegcl_internal OBJECT
  jpeg/markers.cpp
)
target_include_directories(mjpegcl_internal PUBLIC include . ${PROJECT_SOURCE_DIR}/kernels)
target_compile_definitions(mjpegcl_internal PRIVATE MJPEGCL_VERSION="${PROJECT_VERSION}")
set(dependencies JPEG::JPEG OpenCL::OpenCL spdlog::spdlog Threads::Threads)
target_link_libraries(mjpegcl_internal PUBLIC ${dependencies})

if(MJPEGCL_STATIC)
  set(library_type STATIC)
else()
  set(library_type SHARED)
endif()

add_library(mjpegcl ${library_type} $<TARGET_OBJECTS:mjpegcl_internal>)
add_library(mjpegcl::mjpegcl ALIAS mjpegcl)
target_compile_features(mjpegcl PUBLIC cxx_std_20)
target_include_directories(mjpegcl PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(mjpegcl PRIVATE ${dependencies})
set_target_properties(mjpegcl PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
