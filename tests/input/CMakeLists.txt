add_library(mjpegcl_test_files STATIC files.cpp)
target_compile_options(mjpegcl_test_files PRIVATE -O0)
target_link_libraries(mjpegcl_test_files PUBLIC mjpegcl_test_support mjpegcl::input)

mjpegcl_add_test(splitter SOURCES ../jpeg/splitter_test.cpp ../jpeg/stream_parser_test.cpp
                 LIBRARIES mjpegcl_test_files)
mjpegcl_add_test(input SOURCES reader_test.cpp timeline_test.cpp LIBRARIES mjpegcl_test_files)

if(MJPEGCL_WITH_LIBAVFORMAT)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(MUXER REQUIRED IMPORTED_TARGET libavformat libavcodec libavutil)
  target_sources(mjpegcl_test_files PRIVATE muxer.cpp)
  target_link_libraries(mjpegcl_test_files PRIVATE PkgConfig::MUXER)
  target_compile_definitions(mjpegcl_test_files PUBLIC MJPEGCL_WITH_LIBAVFORMAT)
  target_sources(input-test PRIVATE container_test.cpp loss_test.cpp network_test.cpp time_test.cpp)

  pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl)
  target_sources(mjpegcl_test_files PRIVATE cameras.cpp)
  target_sources(input-test PRIVATE http_test.cpp rtp_test.cpp rtsp_test.cpp)
  # The library hides these parts, so network_test.cpp gets copies of its own.
  set(network ${PROJECT_SOURCE_DIR}/lib/input/network)
  target_sources(input-test PRIVATE ${network}/location.cpp ${network}/sdp.cpp ${network}/../text.cpp)
  target_include_directories(input-test PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  target_link_libraries(input-test PRIVATE PkgConfig::CURL)
endif()
