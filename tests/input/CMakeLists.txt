add_library(mjpegcl_test_files STATIC files.cpp)
target_compile_options(mjpegcl_test_files PRIVATE -O0)
target_link_libraries(mjpegcl_test_files PUBLIC mjpegcl_test_support mjpegcl::input)

mjpegcl_add_test(splitter SOURCES ../jpeg/splitter_test.cpp ../jpeg/stream_parser_test.cpp
                 LIBRARIES mjpegcl_test_files)
mjpegcl_add_test(input
  SOURCES clip_test.cpp reader_test.cpp recovery_test.cpp timeline_test.cpp webcam_driver.cpp
          webcam_test.cpp
  LIBRARIES mjpegcl_test_files ${CMAKE_DL_LIBS})

# The same stand-in, to be preloaded into the CLI.
add_library(webcam-driver MODULE webcam_driver.cpp)
target_compile_options(webcam-driver PRIVATE -O0)
target_link_libraries(webcam-driver PRIVATE ${CMAKE_DL_LIBS})

if(MJPEGCL_WITH_LIBAVFORMAT AND MJPEGCL_WITH_LIBCURL)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(MUXER REQUIRED IMPORTED_TARGET libavformat libavcodec libavutil)
  target_sources(mjpegcl_test_files PRIVATE muxer.cpp)
  target_link_libraries(mjpegcl_test_files PRIVATE PkgConfig::MUXER)
  target_compile_definitions(mjpegcl_test_files PUBLIC MJPEGCL_WITH_LIBAVFORMAT)
  target_sources(input-test PRIVATE container_test.cpp loss_test.cpp network_test.cpp time_test.cpp)

  target_sources(mjpegcl_test_files PRIVATE cameras.cpp)
  target_sources(input-test PRIVATE http_test.cpp lazy_function_test.cpp live_test.cpp rtp_test.cpp
                                    rtsp_test.cpp)
  # The library hides these parts, so network_test.cpp gets copies of its own.
  set(network ${PROJECT_SOURCE_DIR}/lib/input/network)
  target_sources(input-test PRIVATE ${network}/location.cpp ${network}/sdp.cpp ${network}/../text.cpp)
  target_include_directories(input-test PRIVATE ${PROJECT_SOURCE_DIR}/lib ${MJPEGCL_CURL_INCLUDE_DIRS})
endif()

# Its mock cameras keep real time, which a busy machine would upset.
set_tests_properties(input PROPERTIES RUN_SERIAL ON)
