# A native build with tests compiles the bridge too, so that it keeps up with what it calls.
ledge_library(web USES cli LINKS nlohmann_json::nlohmann_json)
if(NOT EMSCRIPTEN)
  return()
endif()

# The page's size has a limit, so only the folders that run for every point of a sweep are compiled for speed.
get_target_property(cold ledge_web LEDGE_FOLDERS)
list(REMOVE_ITEM cold support models program compiler sim analysis sweeps)
foreach(folder ${cold} onnx)
  target_compile_options(ledge_${folder} PRIVATE -Os)
endforeach()

# Two programs from one set of objects. At -O2 each link would spend a minute in wasm-opt.
set(link_options -O1 -sASSERTIONS=0 -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=8MB -sDYNAMIC_EXECUTION=0)

# ledge.js: the command, on Node's own files.
target_link_options(ledge PRIVATE ${link_options} -sENVIRONMENT=node -sNODERAWFS -sSINGLE_FILE
                    --extern-pre-js=${CMAKE_CURRENT_SOURCE_DIR}/shebang.txt --pre-js=${CMAKE_CURRENT_SOURCE_DIR}/node.js)
set_property(TARGET ledge APPEND PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/node.js)

# engine.js and engine.wasm: the bridge, on files in memory, for the explorer's workers.
file(CONFIGURE OUTPUT engine.cpp CONTENT "")
add_executable(engine ${CMAKE_CURRENT_BINARY_DIR}/engine.cpp)
target_link_libraries(engine PRIVATE ledge_web)
target_link_options(engine PRIVATE ${link_options} --no-entry -sENVIRONMENT=worker -sMODULARIZE -sEXPORT_NAME=createEngine
                    -sALLOW_TABLE_GROWTH -sEXPORTED_RUNTIME_METHODS=FS,HEAPU8,addFunction,ccall
                    -sEXPORTED_FUNCTIONS=_ledge_answer,_ledge_output,_ledge_output_bytes,_ledge_messages,_ledge_forget)
