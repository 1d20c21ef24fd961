# Writes FUNCTION.cpp, which holds FILES as byte arrays.
set(arrays "")
set(entries "")
set(count 0)
foreach(path ${FILES})
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
  cmake_path(GET path STEM LAST_ONLY name)
  string(APPEND arrays "constexpr char kFile${count}[] = {${bytes} 0};\n")
  string(APPEND entries "{\"${name}\", {kFile${count}, sizeof kFile${count} - 1}},\n")
  math(EXPR count "${count} + 1")
endforeach()
file(WRITE ${FUNCTION}.cpp "#include <array>
#include \"support/embedded.hpp\"
namespace ledge {
namespace {
${arrays}constexpr std::array<EmbeddedFile, ${count}> kFiles{{${entries}}};
}
std::span<const EmbeddedFile> ${FUNCTION}() { return kFiles; }
}
")
