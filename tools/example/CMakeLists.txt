cmake_minimum_required(VERSION 3.25)
project(leave_pool LANGUAGES CXX)

find_package(trimtab REQUIRED)

add_executable(leave-pool main.cpp)
target_link_libraries(leave-pool PRIVATE trimtab::commands)
