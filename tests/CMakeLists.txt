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
trimtab_tests(e2e trimtab_lab)
