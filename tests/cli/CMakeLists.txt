find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)

mjpegcl_add_test(cli
  SOURCES commands_test.cpp decode_test.cpp output_test.cpp selection_test.cpp program.cpp
  LIBRARIES mjpegcl_compare mjpegcl_test_files nlohmann_json::nlohmann_json PNG::PNG)
add_dependencies(cli-test mjpegcl_cli)

set_source_files_properties(selection_test.cpp PROPERTIES
  COMPILE_DEFINITIONS WEBCAM_DRIVER="$<TARGET_FILE:webcam-driver>")
add_dependencies(cli-test webcam-driver)
