file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(bench_merge ${sources})
set_target_properties(bench_merge PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(bench_merge PRIVATE
  zipper::zipper zipper_c absl::flat_hash_map absl::function_ref fmt::fmt)

# It fails when its results are wrong, and never because of a time.
foreach(shape text numeric composite wide long_text)
  add_test(NAME bench_merge_${shape}
           COMMAND bench_merge --shape ${shape} --keys 2000 --change-rate 0.1 --repeats 2)
endforeach()
add_test(NAME bench_merge_c_api COMMAND bench_merge --c-api --keys 2000 --repeats 2)
add_test(NAME bench_merge_chosen_jobs
         COMMAND bench_merge --keys 1000 --jobs lookup,rollback --threads 1 --json)
add_test(NAME bench_merge_growth COMMAND bench_merge --growth --scale 0.002 --repeats 1)

if(ZIPPER_PYTHON)
  # features.py loads it from beside the command.
  add_library(bench_cpp_calls MODULE native/cpp_calls.cc)
  target_link_libraries(bench_cpp_calls PRIVATE zipper::zipper)
  set_target_properties(bench_cpp_calls PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endif()
