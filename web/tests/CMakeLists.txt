# The tests of a WebAssembly build. They compare it with the native command, which tools/setup builds.
set(LEDGE_NATIVE ${PROJECT_SOURCE_DIR}/build/ledge CACHE FILEPATH "The native command")

foreach(name explorer explorer-firefox)
  add_test(NAME ${name} COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/run.mjs ${name}.test.mjs)
endforeach()
foreach(suite commands coral files latency onnx onnx_operators scalesim shapes transformers verdicts)
  add_test(NAME equal.${suite}
           COMMAND python3 -B ${PROJECT_SOURCE_DIR}/tests/web_equal.py ${LEDGE_NATIVE} $<TARGET_FILE:ledge> ${suite})
endforeach()

get_property(tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${tests} PROPERTIES SKIP_RETURN_CODE 77
                     ENVIRONMENT "LEDGE=${LEDGE_NATIVE};LEDGE_PAGE=${PROJECT_BINARY_DIR}/ledge.html")
