mjpegcl_add_test(pipeline
  SOURCES auto_test.cpp exactness_test.cpp fault_test.cpp flow_test.cpp interop_test.cpp
          output_test.cpp output_list_test.cpp packet_memory_test.cpp pillow_test.cpp process_test.cpp
          oracle_test.cpp status_test.cpp
          ../support/fake_opencl.cpp ../support/frames.cpp ../support/outputs.cpp
  LIBRARIES mjpegcl_internal ${CMAKE_DL_LIBS})
set_source_files_properties(pillow_test.cpp PROPERTIES
  COMPILE_DEFINITIONS PILLOW_ORACLE="${CMAKE_CURRENT_SOURCE_DIR}/pillow_oracle.py")
target_link_options(pipeline-test PRIVATE
  LINKER:--wrap=_ZnwmSt11align_val_t LINKER:--wrap=_ZnamSt11align_val_t)

# A GPU gets other kernels and transfers than a CPU. This runs them on whatever device there is.
# PoCL would compile each kernel a second time for its work-group size, which only costs time here.
add_test(NAME pipeline-as-gpu COMMAND pipeline-test --gtest_brief=1)
set_tests_properties(pipeline-as-gpu PROPERTIES
  ENVIRONMENT "MJPEGCL_TEST_AS_GPU=1;POCL_WORK_GROUP_SPECIALIZATION=0")

add_test(NAME pipeline-no-device
  COMMAND pipeline-test --gtest_also_run_disabled_tests --gtest_filter=DISABLED_NoDevice.*)
set_tests_properties(pipeline-no-device PROPERTIES
  ENVIRONMENT "OCL_ICD_VENDORS=${CMAKE_CURRENT_SOURCE_DIR};OCL_ICD_FILENAMES=")

# Oclgrind reports races and stray accesses, but leaves the exit status alone. It lacks some of
# the intrinsics that LLVM makes when it optimises or inlines.
find_program(OCLGRIND oclgrind)
if(OCLGRIND AND NOT MJPEGCL_SANITIZE)
  add_test(NAME oclgrind
    COMMAND ${OCLGRIND} --check-api --data-races --uniform-writes
            --build-options "-cl-opt-disable -DINLINE=static"
            $<TARGET_FILE:pipeline-test> --gtest_filter=*Tiny*)
  set_tests_properties(oclgrind PROPERTIES
    ENVIRONMENT "MJPEGCL_TEST_AS_GPU=1;XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/oclgrind-cache"
    FAIL_REGULAR_EXPRESSION "Invalid|[Dd]ata race|divergence|[Ee]rror|Unaligned")
endif()

# Mesa's rusticl, on its software device, is a second compiler and runtime. That device ends every
# loop after 65,535 rounds, so the longest repairs go to libjpeg-turbo there. The tests that
# have such frames, and insist on the device route, are left out. So is the comparison with Pillow,
# which is slow there; other tests run the same kernels.
find_file(RUSTICL_ICD rusticl.icd PATHS /etc/OpenCL/vendors)
if(RUSTICL_ICD AND NOT MJPEGCL_SANITIZE)
  add_test(NAME rusticl-stages COMMAND stages-test --gtest_brief=1)
  set(long_repairs
    Repair.*:*Exactness.ContentThatIsHardToWalk/device:*ACropIsThatRectangleOfTheWhole/device)
  add_test(NAME rusticl-pipeline
    COMMAND pipeline-test --gtest_brief=1 --gtest_filter=-Pillow.*:${long_repairs})
  # Mesa 22 shows the device with LP_CL, and later versions with RUSTICL_ENABLE.
  set_tests_properties(rusticl-stages rusticl-pipeline PROPERTIES
    ENVIRONMENT "OCL_ICD_VENDORS=${RUSTICL_ICD};LP_CL=1;RUSTICL_ENABLE=llvmpipe")
endif()
