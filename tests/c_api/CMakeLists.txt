find_package(OpenCL REQUIRED)

mjpegcl_add_test(c_api
  SOURCES abi.c decoder_test.cpp input_test.cpp opencl_test.cpp output_test.cpp
          ../support/frames.cpp
  LIBRARIES mjpegcl::input OpenCL::OpenCL)
set_target_properties(c_api-test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
