find_package(GTest REQUIRED)
find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Python REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

add_library(ledge_testing OBJECT files.cpp main.cpp)
target_link_libraries(ledge_testing PUBLIC ledge_support GTest::gmock)
target_compile_definitions(ledge_testing PRIVATE LEDGE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Test code is not hot, and builds in half the time unoptimised.
if(NOT MSVC)
  add_compile_options(-O0)
endif()

# One executable a folder, linked to the folder under test or to the one above it that feeds it.
foreach(pair support:support models:models configs:report program:analysis compiler:sweeps sim:sweeps sweeps:report
             report:report api:shared systemc:shared cli:cli)
  string(REPLACE ":" ";" pair ${pair})
  list(GET pair 0 folder)
  list(GET pair 1 library)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    add_executable(${folder}_tests ${sources})
    target_link_libraries(${folder}_tests PRIVATE
      ledge_${library} ledge_testing rapidcheck nlohmann_json::nlohmann_json Eigen3::Eigen)
    gtest_discover_tests(${folder}_tests TEST_PREFIX ${folder}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
  endif()
endforeach()

target_link_libraries(models_tests PRIVATE onnx_proto protobuf::libprotobuf)
target_link_libraries(sim_tests PRIVATE ledge_systemc)
target_link_libraries(systemc_tests PRIVATE PkgConfig::SystemC)
target_include_directories(systemc_tests PRIVATE ../sim/include ../sim/systemc/include ../api/systemc/include)

foreach(suite shapes onnx files onnx_operators transformers scalesim coral verdicts latency gemmini tpu timeloop)
  add_test(NAME score.${suite} COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/scores.py $<TARGET_FILE:ledge> ${suite})
  set_tests_properties(score.${suite} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

foreach(check commands links)
  add_test(NAME manual.${check} COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/manual.py ${check} $<TARGET_FILE:ledge>)
endforeach()

foreach(name estimate sweep)
  add_test(NAME pages.${name} COMMAND ${LEDGE_NODE} ${PROJECT_SOURCE_DIR}/web/tests/run.mjs report-${name}.test.mjs)
  set_tests_properties(pages.${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT LEDGE=$<TARGET_FILE:ledge>)
endforeach()

if(LEDGE_PYTHON)
  foreach(name module typed commands interrupts packages schemas)
    add_test(NAME python.${name} COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider
                                         ${CMAKE_CURRENT_SOURCE_DIR}/python/test_${name}.py)
    set_tests_properties(python.${name} PROPERTIES
      ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;LEDGE_BUILD=${PROJECT_BINARY_DIR}")
  endforeach()
  add_test(NAME released COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/released.py ${PROJECT_BINARY_DIR})
  set_tests_properties(released PROPERTIES SKIP_RETURN_CODE 77)
endif()

# The scripts run ledge in processes of their own, whose programs must pass the verifier too.
get_property(scripts DIRECTORY PROPERTY TESTS)
set_property(TEST ${scripts} APPEND PROPERTY ENVIRONMENT LEDGE_VERIFY=1)

add_subdirectory(fuzz)
