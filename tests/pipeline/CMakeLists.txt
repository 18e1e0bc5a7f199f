mjpegcl_add_test(pipeline
  SOURCES exactness_test.cpp output_test.cpp status_test.cpp ../support/frames.cpp
  LIBRARIES mjpegcl_internal)
