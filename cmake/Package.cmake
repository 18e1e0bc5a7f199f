# The headers, the manual with the examples that it links to, the files that find_package() reads, and the .deb.
include(CMakePackageConfigHelpers)

install(DIRECTORY lib/include/mjpegcl TYPE INCLUDE)
install(FILES CHANGELOG.md LICENSE NOTICE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY apps/examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/apps PATTERN CMakeLists.txt EXCLUDE)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/mjpegcl)
install(EXPORT mjpegcl NAMESPACE mjpegcl:: FILE mjpegclTargets.cmake DESTINATION ${config_folder})
configure_file(cmake/mjpegclConfig.cmake.in mjpegclConfig.cmake @ONLY)
write_basic_package_version_file(mjpegclConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/mjpegclConfig.cmake ${PROJECT_BINARY_DIR}/mjpegclConfigVersion.cmake
        DESTINATION ${config_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The mjpegcl authors")
  set(CPACK_PACKAGE_DESCRIPTION "The libraries with their C and C++ headers, the mjpegcl command and,
if it was built, the GStreamer element mjpegcldec.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION video)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # dpkg-shlibdeps does not see the libraries that the reader loads at run time.
  if(MJPEGCL_WITH_LIBAVFORMAT)
    string(REGEX MATCH "[0-9]+" major ${MJPEGCL_LIBAV_libavformat_VERSION})
    list(APPEND loaded_at_run_time libavformat${major})
  endif()
  if(MJPEGCL_WITH_LIBCURL)
    list(APPEND loaded_at_run_time libcurl4)
  endif()
  list(JOIN loaded_at_run_time ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  # Without a driver the library still decodes, with libjpeg-turbo.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS ocl-icd-opencl-dev)
  # One package of all but the benchmark, which may link an nvJPEG that no Debian package holds.
  set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} mjpegcl mjpegcl /)
  include(CPack)
endif()
