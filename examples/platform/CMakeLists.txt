# Two accelerators and a camera on one bus and one memory. It builds against an installed ledge.
cmake_minimum_required(VERSION 3.25)
project(platform LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)  # That of your SystemC.
find_package(ledge REQUIRED COMPONENTS systemc)
add_executable(platform main.cpp)
target_link_libraries(platform PRIVATE ledge::systemc)
