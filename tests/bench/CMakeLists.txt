find_package(nlohmann_json REQUIRED)

mjpegcl_add_test(bench
  SOURCES accounting_test.cpp clips_test.cpp commands_test.cpp race_test.cpp report_test.cpp
          statistics_test.cpp verdict_test.cpp
  LIBRARIES mjpegcl_bench nlohmann_json::nlohmann_json)
target_compile_definitions(bench-test PRIVATE BENCH_PROGRAM="$<TARGET_FILE:mjpegcl-bench>"
  RELEASED_JSON="${CMAKE_CURRENT_SOURCE_DIR}/released_baseline.json")
add_dependencies(bench-test mjpegcl-bench)
