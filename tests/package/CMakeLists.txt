# The script `run` tests the installed package. It builds the library twice more, so CI calls it.
if(NOT MJPEGCL_STATIC)
  add_test(NAME exports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-exports
           $<TARGET_FILE:mjpegcl> $<TARGET_FILE:mjpegcl_input>)
endif()
