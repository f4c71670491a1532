# What find_package(trimtab) reads. The libraries are static, so a program links all that they use.
include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Targets.cmake)
