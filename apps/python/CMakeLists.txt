find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# nanobind compiles its own sources here too, and the project's warnings are not for those.
get_directory_property(our_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS
                    arrays.cpp cameras.cpp decoding.cpp gil.cpp module.cpp options.cpp sources.cpp)
target_compile_options(_core PRIVATE ${our_options})
target_link_libraries(_core PRIVATE mjpegcl_loader)
# Static libraries would otherwise be exported, and clash with another copy in the process.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)

if(SKBUILD)
  install(TARGETS _core DESTINATION mjpegcl COMPONENT python)
else()
  # The package can be imported from the build's folder `python`.
  set(package ${PROJECT_BINARY_DIR}/python/mjpegcl)
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  file(MAKE_DIRECTORY ${package})
  file(GLOB files CONFIGURE_DEPENDS mjpegcl/*.py*)
  foreach(file IN LISTS files)
    cmake_path(GET file FILENAME name)
    file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
