# Run while installing a package that carries its libraries.

# Debian's copyright file for the package that holds the file, with the licences that it refers to.
function(ledge_carry_licence folder file)
  file(REAL_PATH ${file} file)
  # dpkg knows some files by their paths from before /lib was merged into /usr/lib.
  string(REGEX REPLACE "^/usr/lib/" "*/lib/" pattern ${file})
  execute_process(COMMAND dpkg-query --search ${pattern} OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:,]+" package "${owner}")
  if(NOT EXISTS /usr/share/doc/${package}/copyright OR NOT package)
    message(WARNING "No Debian package gives the licence of ${file}: add it before you pass this package on.")
    return()
  endif()
  execute_process(COMMAND dpkg-query --show [[--showformat=${source:Package} ${source:Version}]] ${package}
                  OUTPUT_VARIABLE source)
  file(READ /usr/share/doc/${package}/copyright text)
  set(written $ENV{DESTDIR}${folder}/${package}.txt)
  file(WRITE ${written} "Built from Debian's source package ${source}.\n\n${text}")
  string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" referred "${text}")
  foreach(licence ${referred})
    if(EXISTS ${licence})
      file(COPY ${licence} DESTINATION $ENV{DESTDIR}${folder} FOLLOW_SYMLINK_CHAIN)
    endif()
  endforeach()
endfunction()

# ledge_carry_libraries(<folder> BINARIES <file>... COMPILED_IN <header>... [SPARE <regular expression>])
# Copies every library that the binaries need, but for the C library, into the folder, and the SPARE ones into
# <folder>/spare. Their licences, and those of the libraries that the headers belong to, go to <folder>/licences.
function(ledge_carry_libraries folder)
  cmake_parse_arguments(ARG "" "SPARE" "BINARIES;COMPILED_IN" ${ARGN})
  file(GET_RUNTIME_DEPENDENCIES MODULES ${ARG_BINARIES} RESOLVED_DEPENDENCIES_VAR libraries
       PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so")
  foreach(library ${libraries})
    cmake_path(GET library FILENAME name)
    set(destination $ENV{DESTDIR}${folder})
    if(ARG_SPARE AND name MATCHES "${ARG_SPARE}")
      string(APPEND destination /spare)
    endif()
    # One file under the name that the loader asks for, since a wheel holds no links.
    file(MAKE_DIRECTORY ${destination})
    file(REAL_PATH ${library} real)
    file(COPY_FILE ${real} ${destination}/${name})
  endforeach()
  foreach(file ${libraries} ${ARG_COMPILED_IN})
    ledge_carry_licence(${folder}/licences ${file})
  endforeach()
endfunction()
