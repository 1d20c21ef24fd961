# What is installed, and the three packages. The .deb depends on Debian's libraries; the tarball and the wheel carry them.

set(private_dir lib/ledge)

# Lets a target load what is installed in `folder` from where it is installed, and the modules from where it is built.
# One path serves both, for CMake would pad a path that it must rewrite with an entry that means the current folder.
function(ledge_finds_modules target built_in installed_in folder)
  cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${installed_in})
  file(RELATIVE_PATH modules ${PROJECT_BINARY_DIR}/${built_in} ${CMAKE_BUILD_RPATH})
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH "$ORIGIN/${folder};$ORIGIN/${modules}" BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()
ledge_finds_modules(ledge . bin ${private_dir})

set(modules "")
set(module_files "")
if(TARGET ledge_systemc_module)
  set(modules ledge_systemc_module)
  set(module_files $<TARGET_FILE:ledge_systemc_module>)
endif()

# ledge_install_libraries(<target> <folder> <further arguments of ledge_carry_libraries> <options of install>...)
function(ledge_install_libraries target folder more)
  set(headers "")
  foreach(header CLI/CLI.hpp Eigen/Core flatbuffers/base.h nlohmann/json.hpp protozero/pbf_reader.hpp pybind11/pybind11.h)
    find_file(found ${header} PATH_SUFFIXES eigen3 NO_CACHE)
    if(found)
      list(APPEND headers ${found})
    endif()
    unset(found)
  endforeach()
  install(CODE "set(CMAKE_OBJDUMP \"${CMAKE_OBJDUMP}\")
                include(\"${PROJECT_SOURCE_DIR}/cmake/carry_libraries.cmake\")
                cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE folder)
                cmake_path(APPEND folder \"${folder}\")
                ledge_carry_libraries(\"\${folder}\" ${more}
                  BINARIES \"$<TARGET_FILE:${target}>;${module_files}\" COMPILED_IN \"${headers}\")" ${ARGN})
endfunction()

if(SKBUILD)
  # pip may put the module anywhere, but scripts go beside the data folder's lib/. So each has its own libraries.
  install(TARGETS ledge DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(TARGETS ${modules} DESTINATION ${SKBUILD_DATA_DIR}/${private_dir})
  install(TARGETS ledge_python DESTINATION ledge)
  install(TARGETS ${modules} DESTINATION ledge/lib)
  ledge_finds_modules(ledge_python python/ledge ledge ledge/lib)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    ledge_install_libraries(ledge ${SKBUILD_DATA_DIR}/${private_dir} "")
    # python/ledge/_libraries.py says why these are spares.
    ledge_install_libraries(ledge_python ledge/lib [[SPARE "^lib(gcc_s|stdc|tbb)"]])
  endif()
  return()
endif()

add_executable(ledge_completion cli/completion/main.cpp)
target_link_libraries(ledge_completion PRIVATE ledge_cli)
add_custom_command(OUTPUT completion.bash COMMAND ledge_completion completion.bash DEPENDS ledge_completion VERBATIM)
add_custom_target(completion ALL DEPENDS completion.bash)

install(TARGETS ledge COMPONENT command)
install(TARGETS ${modules} DESTINATION ${private_dir} COMPONENT command)
install(FILES ${PROJECT_BINARY_DIR}/completion.bash RENAME ledge
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT command)
install(DIRECTORY docs TYPE DOC COMPONENT command)
install(FILES README.md LICENSE TYPE DOC COMPONENT command)

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ledge)
ledge_finds_modules(ledge_shared cli ${CMAKE_INSTALL_LIBDIR} ${private_dir})
install(TARGETS ledge_shared EXPORT ledgeTargets)
install(DIRECTORY api/include/ api/systemc/include/ sim/include/ sim/systemc/include/ TYPE INCLUDE)
install(EXPORT ledgeTargets NAMESPACE ledge:: DESTINATION ${package_dir})
configure_package_config_file(cmake/ledgeConfig.cmake.in ledgeConfig.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(ledgeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/ledgeConfig.cmake ${PROJECT_BINARY_DIR}/ledgeConfigVersion.cmake
              cmake/ledge-systemc.cmake DESTINATION ${package_dir})

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  ledge_install_libraries(ledge ${private_dir} "" COMPONENT libraries EXCLUDE_FROM_ALL)
  set(tarball ledge-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(install ${CMAKE_COMMAND} --install . --prefix ${PROJECT_BINARY_DIR}/${tarball} --strip --component)
  add_custom_target(tarball
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${tarball}
    COMMAND ${install} command
    COMMAND ${install} libraries
    COMMAND ${CMAKE_COMMAND} -E tar czf ${tarball}.tar.gz ${tarball} VERBATIM)
  add_dependencies(tarball ledge completion)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The ledge maintainers")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
