find_package(doctest CONFIG REQUIRED)

add_library(zipper_test_main OBJECT cpp/main.cc)
target_link_libraries(zipper_test_main PUBLIC doctest::doctest)
# Under Clang, doctest would name cases by their lines, which files in one unit share.
target_compile_definitions(zipper_test_main PUBLIC DOCTEST_COUNTER=__COUNTER__)
# Optimising the assertions takes far longer than running them. The library keeps its own flags.
target_compile_options(zipper_test_main PUBLIC -O0)

# Makes one doctest program from the files in a folder, if it has any.
function(zipper_add_doctest name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/cpp/main.cc)
  if(sources)
    add_executable(${name} ${sources})
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(${name} PRIVATE zipper_test_main zipper::zipper zipper_internal)
    add_test(NAME ${name} COMMAND ${name})
  endif()
endfunction()

zipper_add_doctest(zipper_tests cpp)
# Apart from the rest, because it replaces operator new.
zipper_add_doctest(zipper_fault_tests faults)
set_source_files_properties(faults/failing_new.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_subdirectory(c)
if(TARGET zipper_files)
  add_subdirectory(fuzz)
endif()
