# Lays out the package in python/zipper under the build folder, ready for PYTHONPATH.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
set(package ${CMAKE_BINARY_DIR}/python/zipper)

add_library(zipper_python MODULE native/arrow.c native/calls.c native/errors.c native/module.c
                                 native/options.c native/outputs.c native/running.c native/table.c)
set_target_properties(
  zipper_python
  PROPERTIES PREFIX ""
             OUTPUT_NAME _native
             SUFFIX .abi3.so
             LIBRARY_OUTPUT_DIRECTORY ${package}
             C_VISIBILITY_PRESET hidden
             INSTALL_RPATH $ORIGIN)
target_link_libraries(zipper_python PRIVATE zipper_c Python::Module)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/zipper
     zipper/*.py zipper/*.pyi zipper/py.typed)
foreach(name IN LISTS sources)
  add_custom_command(
    OUTPUT ${package}/${name}
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/zipper/${name} ${package}/${name}
    DEPENDS zipper/${name}
    VERBATIM)
  list(APPEND copies ${package}/${name})
endforeach()
add_custom_target(zipper_python_files DEPENDS ${copies})
add_dependencies(zipper_python zipper_python_files)

# The wheel. scikit-build-core adds the Python files itself.
if(SKBUILD)
  install(TARGETS zipper_python zipper_c LIBRARY DESTINATION zipper NAMELINK_SKIP)
  # With RPATH in place of RUNPATH, the loader also searches the interpreter's own folders. Conda's
  # Python thus gets its own libstdc++ and not the system's, which pyarrow could not then share.
  target_link_options(zipper_python PRIVATE LINKER:--disable-new-dtags)
  target_link_options(zipper_c PRIVATE LINKER:--disable-new-dtags)
  # GCC 16's own library is newer than any manylinux tag allows, so the wheel brings what it uses.
  target_link_options(zipper_c PRIVATE -static-libstdc++)
endif()
