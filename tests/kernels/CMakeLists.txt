# The stages alone: of lib/jpeg, of lib/opencl, and the kernels.
mjpegcl_add_test(stages
  SOURCES kernels_test.cpp ../jpeg/stages_test.cpp ../opencl/opencl_test.cpp
          ../support/coefficients.cpp ../support/frames.cpp
  LIBRARIES mjpegcl_internal)
