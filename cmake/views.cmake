# Bundles the views of the HTML reports into the files that LEDGE_VIEW_FILES then names.
# esbuild and the libraries that they draw with are kept in .deps/web, apart from the tools that developers install in
# web/. `npm ci` fills it whenever the lock file has changed. To build offline, copy that folder from another build.
set(web_dir ${PROJECT_SOURCE_DIR}/web)
set(packages_dir ${PROJECT_SOURCE_DIR}/.deps/web)
find_program(LEDGE_NODE NAMES node nodejs)
if(NOT LEDGE_NODE)
  message(FATAL_ERROR "The HTML reports are bundled with Node.js: install it, and npm.")
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${web_dir}/package-lock.json)
file(SHA256 ${web_dir}/package-lock.json lock_hash)
set(installed ${packages_dir}/node_modules/.installed-${lock_hash})
file(LOCK ${packages_dir}.lock GUARD FILE)  # Several build folders share it.
if(NOT EXISTS ${installed})
  set(remedy "copy .deps/web from a build of this version on the same kind of system")
  find_program(LEDGE_NPM NAMES npm.cmd npm)
  if(NOT LEDGE_NPM)
    message(FATAL_ERROR "The HTML reports need packages from npm: install npm, or ${remedy}.")
  endif()
  file(MAKE_DIRECTORY ${packages_dir})
  foreach(name package.json package-lock.json)
    file(COPY_FILE ${web_dir}/${name} ${packages_dir}/${name})
  endforeach()
  execute_process(COMMAND ${LEDGE_NPM} ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel error
                  WORKING_DIRECTORY ${packages_dir} RESULT_VARIABLE failed OUTPUT_QUIET)
  if(failed)
    message(FATAL_ERROR "`npm ci` failed in ${packages_dir}: check the network, or ${remedy}.")
  endif()
  file(TOUCH ${installed})
endif()

file(GLOB_RECURSE view_sources CONFIGURE_DEPENDS ${web_dir}/views/*)
set(LEDGE_VIEW_FILES ${CMAKE_CURRENT_BINARY_DIR}/script.js ${CMAKE_CURRENT_BINARY_DIR}/style.css)
add_custom_command(OUTPUT ${LEDGE_VIEW_FILES}
  COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${packages_dir}/node_modules
          ${LEDGE_NODE} ${web_dir}/bundle.mjs ${web_dir}/report.ts ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS ${view_sources} ${web_dir}/report.ts ${web_dir}/bundle.mjs ${web_dir}/package-lock.json VERBATIM)
