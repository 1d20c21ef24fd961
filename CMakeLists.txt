cmake_minimum_required(VERSION 3.25)
project(ledge VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Simulator and cost explorer for neural-network accelerators")

option(LEDGE_TESTS "Build the tests and the benchmarks" OFF)
option(LEDGE_FUZZERS "Link the fuzz targets with libFuzzer (needs Clang)" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
if(MSVC)
  add_compile_options(/W4 /utf-8)
else()
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
endif()

include(cmake/dependencies.cmake)
include(cmake/library.cmake)

foreach(folder support models configs program compiler sim sweeps report cli)
  add_subdirectory(${folder})
endforeach()

if(LEDGE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
