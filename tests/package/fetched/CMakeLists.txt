# An app that builds the library from a git URL.
cmake_minimum_required(VERSION 3.22)
project(app LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(mjpegcl GIT_REPOSITORY ${URL} GIT_TAG main)
FetchContent_MakeAvailable(mjpegcl)

add_executable(app app.cpp)
target_link_libraries(app PRIVATE mjpegcl::mjpegcl)

add_executable(app-with-input EXCLUDE_FROM_ALL ${SOURCE})
target_link_libraries(app-with-input PRIVATE mjpegcl::input)
