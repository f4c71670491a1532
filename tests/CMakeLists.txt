find_package(GTest REQUIRED)

trimtab_library(test_support tests/support)
target_link_libraries(trimtab_test_support PUBLIC trimtab_core GTest::gmock)

# The programs that need no control plane.
add_custom_target(unit_tests)

# Every directory of tests is one program: tests/core/model gives test_core_model, labelled `core`.
function(trimtab_tests area)
  trimtab_source_directories(directories tests/${area})
  foreach(directory IN LISTS directories)
    string(REGEX REPLACE "^tests" "test" name ${directory})
    string(REPLACE "/" "_" name ${name})
    add_executable(${name})
    trimtab_add_directory(${name} ${directory})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    if(NOT area STREQUAL "simulation")
      # Optimising test bodies costs far more time than it saves.
      target_compile_options(${name} PRIVATE -O0)
    endif()
    target_link_libraries(${name} PRIVATE trimtab_test_support GTest::gmock_main ${ARGN})
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES LABELS ${area} TIMEOUT 600)
    if(area STREQUAL "e2e")
      # These take longest, so they start first.
      set_tests_properties(${name} PROPERTIES COST 100)
    else()
      add_dependencies(unit_tests ${name})
    endif()
  endforeach()
endfunction()

trimtab_tests(core)
trimtab_tests(yaml trimtab_yaml)
trimtab_tests(config trimtab_config)
trimtab_tests(adapters trimtab_adapters PkgConfig::httplib)
trimtab_tests(actors trimtab_actors)
trimtab_tests(simulation trimtab_actors)
trimtab_tests(tools trimtab_commands)
trimtab_tests(fuzz trimtab_adapters trimtab_config)
trimtab_tests(e2e trimtab_lab)

# For tools/fuzz. It compiles the parsers again, with coverage, and leaves out the rest of the program.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND TRIMTAB_SANITIZE)
  add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/targets.cpp)
  foreach(root core/base core/model core/text core/policy yaml config adapters/wire adapters/snapshot)
    trimtab_source_directories(directories ${root})
    foreach(directory IN LISTS directories)
      trimtab_add_directory(fuzzer ${directory})
    endforeach()
  endforeach()
  target_include_directories(fuzzer PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(fuzzer PRIVATE -O1 -w -fsanitize=fuzzer)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzzer PRIVATE absl::flat_hash_map absl::strings absl::time fmt::fmt simdjson::simdjson yaml-cpp)
endif()
# This one also runs an agent inside itself, and builds the example against an installed copy of the project.
target_link_libraries(test_e2e_agent PRIVATE trimtab_commands)
target_compile_definitions(test_e2e_agent PRIVATE TRIMTAB_BUILD_DIRECTORY="${PROJECT_BINARY_DIR}")

# The demo and the benchmark fail unless the agent acts as it should, and the replay unless it gets ready.
add_test(NAME demo COMMAND trimtab_demo)
add_test(NAME bench COMMAND trimtab_bench --nodes=30 --samples=1 --repeats=1 --window=1)
add_test(NAME replay COMMAND trimtab_replay --nodes=30 --seconds=1 --reports=1)
set_tests_properties(demo bench replay PROPERTIES LABELS e2e TIMEOUT 600)
