# The stages alone: of lib/jpeg, of lib/memory, lib/opencl and lib/runtime, and the kernels.
mjpegcl_add_test(stages
  SOURCES kernels_test.cpp ../jpeg/stages_test.cpp ../memory/buffer_pool_test.cpp
          ../opencl/opencl_test.cpp ../runtime/runtime_test.cpp
          ../support/coefficients.cpp ../support/frames.cpp
  LIBRARIES mjpegcl_internal)
