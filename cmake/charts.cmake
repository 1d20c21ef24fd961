# Sets LEDGE_CHART_FILES to the files of uPlot, which draws the HTML reports.
# They are read from .deps/uplot; if they are not there, `npm pack` fetches them. To build offline, unpack the
# package's archive there first.
set(uplot_version 1.6.32)
set(uplot_sha256 4b8a8191e425658e3ea8c8c1314b0fc679c861ee3a1af2b20c7b16ba50b5133d)
set(uplot_dir ${PROJECT_SOURCE_DIR}/.deps/uplot)
set(LEDGE_CHART_FILES ${uplot_dir}/dist/uPlot.iife.min.js ${uplot_dir}/dist/uPlot.min.css ${uplot_dir}/LICENSE)

if(NOT EXISTS ${uplot_dir}/dist/uPlot.iife.min.js)
  set(remedy "unpack uplot-${uplot_version}.tgz so that ${uplot_dir}/dist exists")
  find_program(LEDGE_NPM NAMES npm.cmd npm)
  if(NOT LEDGE_NPM)
    message(FATAL_ERROR "The HTML reports need uPlot: install npm, or ${remedy}.")
  endif()
  # Beside its final place, so that one rename puts it there whole.
  set(staging ${uplot_dir}.partial)
  file(REMOVE_RECURSE ${staging})
  file(MAKE_DIRECTORY ${staging})
  execute_process(COMMAND ${LEDGE_NPM} pack uplot@${uplot_version} --loglevel error
                  WORKING_DIRECTORY ${staging} RESULT_VARIABLE failed OUTPUT_QUIET)
  if(failed)
    message(FATAL_ERROR "`npm pack uplot@${uplot_version}` failed: check the network, or ${remedy}.")
  endif()
  set(archive ${staging}/uplot-${uplot_version}.tgz)
  file(SHA256 ${archive} found)
  if(NOT found STREQUAL uplot_sha256)
    message(FATAL_ERROR "${archive} has the SHA-256 ${found}, not ${uplot_sha256}; check npm's registry setting.")
  endif()
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${staging})
  file(REMOVE_RECURSE ${uplot_dir})
  file(RENAME ${staging}/package ${uplot_dir})
  file(REMOVE_RECURSE ${staging})
endif()
