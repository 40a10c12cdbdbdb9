# Flags for every target. None names a processor: a build must run on machines unlike its own.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "zipper needs GCC 16 or later, but found ${CMAKE_CXX_COMPILER_VERSION}")
endif()

# The public headers ask less of their users: C++20, and C99. The examples are built so.
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
# There are no modules, and looking for them would preprocess each file twice.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

add_compile_options(-Wall -Wextra)

if(ZIPPER_SANITIZE)
  # Without -fno-sanitize-recover, undefined behaviour is printed and the test still passes.
  add_compile_options(-fsanitize=${ZIPPER_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${ZIPPER_SANITIZE})
  # Instrumented code misleads this warning; the other builds still have it.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endif()

if(ZIPPER_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # The allocator goes by GCC's macro, and Abseil's tables must keep the layout of its own library.
  add_compile_definitions(__SANITIZE_ADDRESS__ NDEBUG_SANITIZER)
endif()
