# What the project's libraries have in common: their names, versions, exports and install rules.
include(GNUInstallDirs)

# The C++ symbols get a version that is a digest of the C++ headers, so nobody has to remember to
# raise it.
function(mjpegcl_write_exports_map)
  file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/include/mjpegcl/*.hpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
  set(digest "")
  foreach(header IN LISTS headers)
    file(READ ${header} text)
    string(SHA256 digest "${digest}${text}")
  endforeach()
  string(SUBSTRING ${digest} 0 12 cxx_abi)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/exports.map.in ${PROJECT_BINARY_DIR}/exports.map @ONLY)
endfunction()
mjpegcl_write_exports_map()

# Lets an installed `target` in `folder` find the libraries, wherever the prefix is or moves to.
function(mjpegcl_set_install_rpath target folder)
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH to_libraries ${folder} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${to_libraries}")
endfunction()

# mjpegcl_publish_library(TARGET AS name DESCRIPTION text [REQUIRES module...] [STATIC_REQUIRES module...])
# The library becomes mjpegcl::name. The modules are pkg-config's.
function(mjpegcl_publish_library target)
  cmake_parse_arguments(PARSE_ARGV 1 library "" "AS;DESCRIPTION" "REQUIRES;STATIC_REQUIRES")
  string(REPLACE _ - file_name ${target})
  add_library(mjpegcl::${library_AS} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${library_AS} OUTPUT_NAME ${file_name}
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  if(MJPEGCL_STATIC)
    # Not in Requires.private: --static would then ask for a static build of each of them too.
    list(APPEND library_REQUIRES ${library_STATIC_REQUIRES})
    set(runtime " -lstdc++ -lm -pthread")
  else()
    set(exports ${PROJECT_BINARY_DIR}/exports.map)
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${exports})
  endif()
  if(NOT MJPEGCL_INSTALL)
    return()
  endif()

  mjpegcl_set_install_rpath(${target} ${CMAKE_INSTALL_LIBDIR})
  install(TARGETS ${target} EXPORT mjpegcl INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  list(JOIN library_REQUIRES " " requires)
  file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/library.pc.in ${file_name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file_name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
