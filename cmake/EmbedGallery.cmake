# A script: writes OUTPUT, a source file that holds every file of FOLDER.

file(GLOB names RELATIVE ${FOLDER} ${FOLDER}/*)
set(entries "")
foreach(name ${names})
  if(NOT name MATCHES "\\.(yaml|obj|png|jpg|hdr|exr|usda)$")
    continue()
  endif()
  file(READ ${FOLDER}/${name} hex HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" escaped "${hex}")
  string(APPEND entries "{\"${name}\", \"${escaped}\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"shot/scene/gallery.hpp\"
using namespace std::string_view_literals;
std::span<const mote::BuiltInFile> mote::gallery_files() {
static constexpr BuiltInFile files[]{\n${entries}};
return files;
}
")
