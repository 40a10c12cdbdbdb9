# The library's dependencies. Debian's packages are libabsl-dev, libfmt-dev, libxxhash-dev and
# libzstd-dev; environment.yml has conda-forge's.

find_package(Threads REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
# Debian 12's Abseil includes <ciso646>, which has a #warning since C++20.
if(absl_VERSION VERSION_LESS 20230000)
  add_compile_options(-Wno-cpp)
endif()

# Not every distribution ships CMake files for these two, so look for what they install.
find_path(ZIPPER_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
add_library(zipper::xxhash INTERFACE IMPORTED)
target_include_directories(zipper::xxhash INTERFACE ${ZIPPER_XXHASH_INCLUDE_DIR})
# Inlined, the hash of a fixed-width key compiles to a few instructions.
target_compile_definitions(zipper::xxhash INTERFACE XXH_INLINE_ALL)

include(${CMAKE_CURRENT_LIST_DIR}/Zstd.cmake)
