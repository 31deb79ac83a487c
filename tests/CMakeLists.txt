# One cmocka program per test_*.c. Files in support/ are linked into each.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC core PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}")

file(GLOB_RECURSE tests CONFIGURE_DEPENDS test_*.c)
foreach(test ${tests})
  get_filename_component(name ${test} NAME_WE)
  add_executable(${name} ${test})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# One program per fuzz/fuzz_NAME.c. fuzz/run links it with libFuzzer; otherwise it is a test that
# replays the inputs in fuzz/seeds/NAME/.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/fuzz_*.c)
foreach(fuzzer ${fuzzers})
  get_filename_component(name ${fuzzer} NAME_WE)
  add_executable(${name} ${fuzzer})
  target_link_libraries(${name} PRIVATE test_support)
  if(EARSHOT_SANITIZE MATCHES fuzzer)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(${name} PRIVATE fuzz/replay.c)
    string(REPLACE fuzz_ ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seeds/ seeds ${name})
    add_test(NAME ${name} COMMAND ${name} ${seeds})
  endif()
endforeach()

# The sound card that `end_to_end/measure_network.py device` listens to.
add_library(paced_card MODULE EXCLUDE_FROM_ALL end_to_end/paced_card.c)
target_link_libraries(paced_card PRIVATE asound)
