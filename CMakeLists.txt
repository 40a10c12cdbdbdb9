cmake_minimum_required(VERSION 4.4)
project(zipper VERSION 0.1.0 DESCRIPTION "Embedded zipper tables (SCD type 2)" LANGUAGES C CXX)

option(ZIPPER_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(ZIPPER_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(ZIPPER_PYTHON "Build the Python package, in python/ under the build folder" OFF)
option(ZIPPER_ZERO_HASH "For tests: make every hash zero" OFF)
option(ZIPPER_TINY_BLOCKS "For tests: make pages and tasks tiny, so small inputs span many" OFF)
set(ZIPPER_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(GNUInstallDirs)
include(cmake/CompilerOptions.cmake)
include(cmake/Dependencies.cmake)

if(ZIPPER_TESTS)
  enable_testing()
endif()

add_subdirectory(src)
add_subdirectory(capi)
include(cmake/Command.cmake)

if(ZIPPER_INSTALL)
  include(cmake/Install.cmake)
endif()

if(ZIPPER_TESTS)
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(benchmarks)
endif()
