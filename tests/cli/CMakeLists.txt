find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)

mjpegcl_add_test(cli
  SOURCES commands_test.cpp decode_test.cpp output_test.cpp selection_test.cpp program.cpp
  LIBRARIES mjpegcl_test_files nlohmann_json::nlohmann_json PNG::PNG)
add_dependencies(cli-test mjpegcl_cli)

# `compare` can only be seen to fail on frames that the decoder would never give.
target_sources(cli-test PRIVATE ${PROJECT_SOURCE_DIR}/apps/cli/commands/pixel_errors.cpp)
target_include_directories(cli-test PRIVATE ${PROJECT_SOURCE_DIR}/apps/cli)
find_package(fmt REQUIRED)
target_link_libraries(cli-test PRIVATE fmt::fmt)
set_source_files_properties(selection_test.cpp PROPERTIES
  COMPILE_DEFINITIONS WEBCAM_DRIVER="$<TARGET_FILE:webcam-driver>")
add_dependencies(cli-test webcam-driver)
