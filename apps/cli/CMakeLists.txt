find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(LIBISAL REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(LIBMD REQUIRED IMPORTED_TARGET libmd)

add_executable(mjpegcl_cli
  command_line.cpp
  commands/archive.cpp
  commands/check.cpp
  commands/compare.cpp
  commands/decode.cpp
  commands/describe.cpp
  commands/json.cpp
  feed.cpp
  input.cpp
  main.cpp
  ordered_pool.cpp
  output/image_writer.cpp
  output/md5_writer.cpp
  output/output_file.cpp
  output/planar_layout.cpp
  output/png.cpp
  output/presentation.cpp
  output/video_writer.cpp
  output/writer.cpp
  output/y4m_writer.cpp
  signals.cpp
  summary.cpp
)
target_include_directories(mjpegcl_cli PRIVATE .)
target_link_libraries(mjpegcl_cli PRIVATE
  mjpegcl::input mjpegcl_compare CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json PkgConfig::LIBISAL
  PkgConfig::LIBMD Threads::Threads)
set_target_properties(mjpegcl_cli PROPERTIES OUTPUT_NAME mjpegcl)
# Each runs once, and fully optimising their templates would take most of the program's build time.
# With no optimisation at all, setting up the options would add 3 ms to every run.
# But with a sanitizer, GCC's optimiser gives false warnings about std::regex.
set(level -O1)
if(MJPEGCL_SANITIZE)
  set(level -O0)
endif()
set_source_files_properties(command_line.cpp commands/json.cpp PROPERTIES COMPILE_OPTIONS ${level})

mjpegcl_set_install_rpath(mjpegcl_cli ${CMAKE_INSTALL_BINDIR})
install(TARGETS mjpegcl_cli)
install(FILES mjpegcl.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
