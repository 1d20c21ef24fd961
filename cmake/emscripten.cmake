# The libraries of a WebAssembly build, in place of dependencies.cmake. tools/web configures it.
set(LEDGE_SOURCES "" CACHE PATH "Holds the source of the two libraries that must be compiled, in fmtlib/ and yaml-cpp/")

set(CMAKE_POSITION_INDEPENDENT_CODE OFF)

# A sweep reports a size that cannot work with an exception, so they must be the engine's own, not JavaScript's.
add_compile_options(-fwasm-exceptions)
add_link_options(-fwasm-exceptions)

# The host's header-only libraries are linked into a folder of their own, to keep its C library out of the search path.
# "unsupported" is a part of Eigen.
set(headers ${PROJECT_BINARY_DIR}/headers)
file(MAKE_DIRECTORY ${headers})
foreach(library CLI Eigen flatbuffers nlohmann protozero unsupported)
  find_file(LEDGE_${library}_HEADERS ${library} PATHS /usr/local/include /usr/include PATH_SUFFIXES eigen3
            NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  file(CREATE_LINK ${LEDGE_${library}_HEADERS} ${headers}/${library} SYMBOLIC)
endforeach()
include_directories(SYSTEM ${headers})
set(PROTOZERO_INCLUDE_DIR ${headers})
foreach(target CLI11::CLI11 Eigen3::Eigen flatbuffers::flatbuffers nlohmann_json::nlohmann_json)
  add_library(${target} INTERFACE IMPORTED)
endforeach()

find_program(LEDGE_FLATC flatc REQUIRED)
add_executable(flatbuffers::flatc IMPORTED)
set_target_properties(flatbuffers::flatc PROPERTIES IMPORTED_LOCATION ${LEDGE_FLATC})

file(GLOB sources ${LEDGE_SOURCES}/yaml-cpp/src/*.cpp)
add_library(yaml-cpp STATIC ${sources})
target_include_directories(yaml-cpp SYSTEM PUBLIC ${LEDGE_SOURCES}/yaml-cpp/include)
target_compile_options(yaml-cpp PRIVATE -w)

# As C++20, its own format strings fail the checks of a recent Clang.
add_library(fmt STATIC ${LEDGE_SOURCES}/fmtlib/src/format.cc)
add_library(fmt::fmt ALIAS fmt)
target_include_directories(fmt SYSTEM PUBLIC ${LEDGE_SOURCES}/fmtlib/include)
set_target_properties(fmt PROPERTIES CXX_STANDARD 17)
