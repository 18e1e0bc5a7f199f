# The library's CPU stages once more, instrumented for libFuzzer.
get_target_property(sources mjpegcl_internal SOURCES)
list(FILTER sources INCLUDE REGEX "^(jpeg|picture|fallback)/|^names")
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/lib/)
find_package(CURL REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
add_library(mjpegcl_fuzzed STATIC ${sources})
# Highway includes these files once for each instruction set.
set_source_files_properties(${PROJECT_SOURCE_DIR}/lib/fallback/blend_rows.cpp
  ${PROJECT_SOURCE_DIR}/lib/jpeg/scan_bytes.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(mjpegcl_fuzzed PUBLIC
  $<TARGET_PROPERTY:mjpegcl_internal,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(mjpegcl_fuzzed PRIVATE MJPEGCL_VERSION="${PROJECT_VERSION}")
target_compile_options(mjpegcl_fuzzed PUBLIC
  -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
target_link_libraries(mjpegcl_fuzzed PUBLIC CURL::libcurl hwy::hwy JPEG::JPEG fmt::fmt)

foreach(name depacketiser exif http huffman parser sdp splitter)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer,address,undefined)
  target_link_libraries(${name}_fuzzer PRIVATE mjpegcl_fuzzed)
endforeach()

set(network depacketiser jpeg_payload jpeg_rebuilder location rtp sdp
            ../address ../text ../time/part_clock)
list(TRANSFORM network REPLACE ".+" "${PROJECT_SOURCE_DIR}/lib/input/network/\\0.cpp")
target_sources(mjpegcl_fuzzed PRIVATE ${network})

add_executable(make-seeds make_seeds.cpp)
target_link_libraries(make-seeds PRIVATE mjpegcl_test_support)
