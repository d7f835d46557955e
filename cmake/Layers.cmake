add_library(mote_options INTERFACE)
target_include_directories(mote_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(mote_options INTERFACE
  # No fused multiply-add, so that every instruction set gives the same bits.
  -ffp-contract=off
  # Without these, loops that hold a square root or a selection do not vectorise.
  -fno-math-errno -fno-trapping-math
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
  # Float8 is passed by value only between functions that are inlined into one kernel.
  -Wno-psabi
  $<$<BOOL:${MOTE_WERROR}>:-Werror>)
# By default GCC copies a struct of Float8s in halves, and the whole load that follows then stalls. It also clears and
# copies a few hundred bytes with `rep` instructions, which are slow to start. clang-tidy does not know these options.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT MOTE_LINT)
  target_compile_options(mote_options INTERFACE -mmove-max=256 -mstore-max=256 -mstringop-strategy=libcall)
endif()
# Files and checkpoints are stamped with it.
target_link_options(mote_options INTERFACE LINKER:--build-id)
# Eigen's fast square root differs between processors.
target_compile_definitions(mote_options INTERFACE EIGEN_FAST_MATH=0)

# Parsing these takes longer than compiling most files.
set(MOTE_COMMON_HEADERS <algorithm> <array> <cmath> <filesystem> <functional> <map> <memory> <optional> <span>
  <string> <variant> <vector> <fmt/core.h>)

# Makes the library mote_<folder> from all the sources in that folder.
function(mote_layer folder)
  cmake_parse_arguments(LAYER "" "" "USES;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(MOTE_FUZZ)
    # OpenVDB's headers take minutes to instrument, and its parser is not mote's.
    set(plain ${sources})
    list(FILTER plain INCLUDE REGEX "/vdb[a-z_]*\\.cpp$")
    list(FILTER plain EXCLUDE REGEX "/vdb_layout\\.cpp$")
    set_source_files_properties(${plain} PROPERTIES COMPILE_OPTIONS "-O0;-fno-sanitize=all" SKIP_PRECOMPILE_HEADERS ON)
  endif()
  add_library(mote_${folder} STATIC ${sources})
  mote_unite(mote_${folder} ${sources})
  target_link_libraries(mote_${folder} PUBLIC mote_options ${LAYER_USES} PRIVATE ${LAYER_PRIVATE})
  target_precompile_headers(mote_${folder} PRIVATE ${MOTE_COMMON_HEADERS})
endfunction()

# Makes the library mote_<name>, whose function <name>_files, declared in `header`, returns some files of a folder.
function(mote_embed name header folder extensions)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.*)
  list(FILTER files INCLUDE REGEX "\\.(${extensions})$")
  set(source ${PROJECT_BINARY_DIR}/generated/${name}.cpp)
  add_custom_command(OUTPUT ${source} DEPENDS ${files} cmake/EmbedFiles.cmake
    COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" -DOUTPUT=${source} -DHEADER=${header} -DFUNCTION=${name}_files
      -P ${PROJECT_SOURCE_DIR}/cmake/EmbedFiles.cmake VERBATIM)
  add_library(mote_${name} STATIC ${source})
  target_include_directories(mote_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(mote_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
endfunction()
