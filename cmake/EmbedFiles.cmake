# A script: writes OUTPUT, a source file that defines FUNCTION of HEADER. That returns the FILES, with their names.

set(entries "")
foreach(path ${FILES})
  cmake_path(GET path FILENAME name)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" escaped "${hex}")
  string(APPEND entries "{\"${name}\", \"${escaped}\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"${HEADER}\"
using namespace std::string_view_literals;
std::span<const mote::BuiltInFile> mote::${FUNCTION}() {
static constexpr BuiltInFile files[]{\n${entries}};
return files;
}
")
