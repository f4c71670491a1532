cmake_minimum_required(VERSION 3.25)
project(trimtab VERSION 0.1.0 DESCRIPTION "An event-driven Kubernetes descheduler" LANGUAGES CXX)

option(TRIMTAB_TESTS "Build the lab and the tests" ON)
option(TRIMTAB_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Sources.cmake)

trimtab_library(core core)
target_link_libraries(trimtab_core PUBLIC absl::flat_hash_map absl::flat_hash_set absl::node_hash_map absl::strings
                                          absl::time fmt::fmt)

trimtab_library(yaml yaml)
target_link_libraries(trimtab_yaml PUBLIC trimtab_core PRIVATE yaml-cpp nlohmann_json::nlohmann_json)

trimtab_library(config config)
target_link_libraries(trimtab_config PUBLIC trimtab_yaml)

trimtab_library(adapters adapters)
target_link_libraries(
  trimtab_adapters
  PUBLIC trimtab_yaml spdlog::spdlog prometheus-cpp::core nlohmann_json::nlohmann_json
  PRIVATE CURL::libcurl OpenSSL::SSL simdjson::simdjson PkgConfig::httplib Threads::Threads)

trimtab_library(actors actors)
target_link_libraries(trimtab_actors PUBLIC trimtab_adapters trimtab_config ${CAF_CORE} Threads::Threads)

add_subdirectory(tools)
include(cmake/Packaging.cmake)

if(TRIMTAB_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
