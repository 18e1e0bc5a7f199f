find_package(OpenCL REQUIRED)

mjpegcl_add_test(sharing
  SOURCES cuda_app.cpp sharing_test.cpp ../support/frames.cpp
  LIBRARIES mjpegcl_internal)

# With this preloaded, PoCL passes for an NVIDIA GPU that has CUDA. The test `sharing` uses it, and
# `sharing-on-this-machine` uses whatever is there.
add_library(simulated-cuda SHARED simulated_cuda.cpp simulated_import.cpp)
set_target_properties(simulated-cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} CXX_VISIBILITY_PRESET default)
target_include_directories(simulated-cuda PRIVATE $<TARGET_PROPERTY:mjpegcl_internal,INCLUDE_DIRECTORIES>)
target_link_libraries(simulated-cuda PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
add_dependencies(sharing-test simulated-cuda)

set(with_simulated_cuda LD_PRELOAD=$<TARGET_FILE:simulated-cuda>
    OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd ASAN_OPTIONS=verify_asan_link_order=0)
set(with_simulated_cuda ${with_simulated_cuda} PARENT_SCOPE)
set_tests_properties(sharing PROPERTIES ENVIRONMENT "${with_simulated_cuda}"
                     FAIL_REGULAR_EXPRESSION "no CUDA here")
add_test(NAME sharing-on-this-machine COMMAND sharing-test --gtest_brief=1)
