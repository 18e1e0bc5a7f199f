function(add_example_test name kind)
  add_test(NAME example-${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check
           $<TARGET_FILE_DIR:make-clip> ${kind} $<TARGET_FILE:example-${name}>)
endfunction()

add_example_test(brightness brightness)
add_example_test(decode sizes)
add_example_test(decode-c sizes)
add_example_test(mosaic mosaic)
add_example_test(own-kernel luma)
if(TARGET example-opencv)
  add_example_test(opencv luma)
  set_tests_properties(example-opencv PROPERTIES ENVIRONMENT OPENCV_OPENCL_DEVICE=:ALL:0)
endif()

# These two need an NVIDIA GPU, and are skipped elsewhere.
foreach(example IN ITEMS "cuda-consumer;luma" "texture;texture")
  list(GET example 0 name)
  if(TARGET example-${name})
    add_example_test(${example})
    set_tests_properties(example-${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT NEEDS_NVIDIA=1)
  endif()
endforeach()

if(MJPEGCL_WITH_LIBAVFORMAT)
  set(check_tasks ${CMAKE_CURRENT_SOURCE_DIR}/check-tasks $<TARGET_FILE_DIR:mjpegcl_cli>)
  add_test(NAME tasks COMMAND ${check_tasks})
  if(MJPEGCL_BUILD_PYTHON)
    add_test(NAME tasks-in-python COMMAND ${check_tasks} ${Python_EXECUTABLE})
    set_tests_properties(tasks-in-python PROPERTIES
                         ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;PYTHONDONTWRITEBYTECODE=1")
  endif()
endif()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/embedding.md)
add_test(NAME quotes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-quotes ${pages})
