find_package(GTest REQUIRED)
find_package(JPEG REQUIRED)

add_library(mjpegcl_test_support STATIC support/encoder.cpp)
target_include_directories(mjpegcl_test_support PUBLIC . ${PROJECT_SOURCE_DIR}/lib/include)
target_link_libraries(mjpegcl_test_support PUBLIC JPEG::JPEG GTest::gmock GTest::gtest)

# One program, and one CTest test, for each folder: a process pays for OpenCL's start-up once.
function(mjpegcl_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name}-test ${test_SOURCES})
  # The tests spend their time in the library, so optimising them would only slow the build.
  target_compile_options(${name}-test PRIVATE -O0)
  target_link_libraries(${name}-test PRIVATE ${test_LIBRARIES} mjpegcl_test_support GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name}-test --gtest_brief=1)
endfunction()

add_subdirectory(c_api)
add_subdirectory(kernels)
add_subdirectory(pipeline)
if(MJPEGCL_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()

if(MJPEGCL_BUILD_BENCH)
  add_subdirectory(bench)
endif()

add_subdirectory(input)
if(TARGET mjpegcl_cli)
  add_subdirectory(cli)
  add_subdirectory(examples)
endif()
if(TARGET gstmjpegcl)
  add_subdirectory(gstreamer)
endif()
add_subdirectory(package)
