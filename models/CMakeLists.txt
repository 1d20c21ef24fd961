ledge_library(models USES support OPTIONAL onnx)
ledge_optional(models onnx LEDGE_ONNX)
if(LEDGE_ONNX)
  target_include_directories(ledge_onnx SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
endif()

file(GLOB examples CONFIGURE_DEPENDS examples/*.yaml)
ledge_embed(models example_files ${examples})
ledge_embed_parsed(models packed_examples ${examples})

file(GLOB_RECURSE schemas CONFIGURE_DEPENDS *.fbs)
foreach(schema ${schemas})
  cmake_path(GET schema STEM name)
  add_custom_command(OUTPUT generated/${name}_generated.h
    COMMAND flatbuffers::flatc --cpp --scoped-enums -o generated ${schema}
    DEPENDS ${schema} VERBATIM)
  ledge_generated(models ${name} generated/${name}_generated.h)
endforeach()
target_include_directories(ledge_models SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(ledge_models PRIVATE flatbuffers::flatbuffers nlohmann_json::nlohmann_json)
# FlexBuffers would otherwise parse numbers with a locale from its static library, which a shared one cannot link.
target_compile_definitions(ledge_models PRIVATE FLATBUFFERS_LOCALE_INDEPENDENT=0)
