# examples/NAME.cc becomes the program NAME_cc, and NAME.c becomes NAME_c. Each is a test too, which
# looks in its output for these regular expressions, in order. A space matches a gap between cells.
set(quickstart_cc_prints
  "1 changed, 1 added"
  "2 Osaka 2024-03-04 2024-03-04")
set(quickstart_c_prints
  "1 added, 1 changed"
  "Every version" "bagel 165 2025-03-04 9999-12-31"
  "As of Monday" "bagel 150 2025-03-03 2025-03-03"
  "After rolling back" "bagel 150 2025-03-03 9999-12-31")
set(demo_cc_prints
  "1\\. Load" "0101 amara 555-0111 2024-03-04 9999-12-31"
  "2\\. On" "0101 amara 555-0111 2024-03-04 2024-03-04"
  "3\\. The" "0104 dalia 555-0144 2024-03-04 2024-03-04"
  "4\\. Roll" "0104 dalia 555-0144 2024-03-04 9999-12-31"
  "5\\. Undo" "0105 emeka 555-0155 2024-03-05 9999-12-31")

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc *.c)
foreach(file IN LISTS files)
  string(REPLACE . _ name ${file})
  add_executable(${name} ${file})
  if(file MATCHES "\\.c$")
    set_target_properties(${name} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
    target_link_libraries(${name} PRIVATE zipper_c)
  else()
    set_target_properties(${name} PROPERTIES CXX_STANDARD 20)
    target_link_libraries(${name} PRIVATE zipper::zipper)
  endif()

  string(REPLACE " " "[ |]+" expected "${${name}_prints}")
  add_test(NAME ${name}
           COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${name}> "-DEXPECTED=${expected}"
                   -P ${PROJECT_SOURCE_DIR}/cmake/CheckOutput.cmake)
endforeach()
