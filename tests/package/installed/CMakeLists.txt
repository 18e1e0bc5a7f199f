# An app in one language, C or CXX, that uses the installed package.
cmake_minimum_required(VERSION 3.22)
project(app LANGUAGES ${LANGUAGE})

find_package(mjpegcl 0.1 REQUIRED)
add_executable(app ${SOURCE})
target_link_libraries(app PRIVATE mjpegcl::mjpegcl mjpegcl::input)
