trimtab_library(commands tools/commands)
target_link_libraries(trimtab_commands PUBLIC trimtab_actors PRIVATE CLI11::CLI11)
target_compile_definitions(trimtab_commands PRIVATE TRIMTAB_VERSION="${PROJECT_VERSION}")

add_executable(trimtab)
trimtab_add_directory(trimtab tools/main)
target_link_libraries(trimtab PRIVATE trimtab_commands)

if(TRIMTAB_TESTS)
  trimtab_library(lab tools/lab)
  target_link_libraries(trimtab_lab PUBLIC trimtab_adapters PRIVATE PkgConfig::httplib yaml-cpp)
  target_compile_definitions(trimtab_lab PRIVATE TRIMTAB_BUILD_DIRECTORY="${PROJECT_BINARY_DIR}")

  foreach(program demo bench)
    add_executable(trimtab_${program})
    trimtab_add_directory(trimtab_${program} tools/programs/${program})
    target_link_libraries(trimtab_${program} PRIVATE trimtab_lab CLI11::CLI11)
  endforeach()
endif()
