cmake_minimum_required(VERSION 3.25)
project(mote VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "An offline particle simulator and renderer")

option(MOTE_TESTS "Build the tests" ON)
option(MOTE_FUZZ "Link the fuzz targets; for scripts/fuzz" OFF)
option(MOTE_LINT "Make each target one unit; for scripts/lint" OFF)
option(MOTE_WERROR "Treat warnings as errors" OFF)
option(MOTE_UNITY "Compile each folder as one unit, which builds and runs faster" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/Dependencies.cmake)
include(cmake/Unity.cmake)
include(cmake/Layers.cmake)

# One library a folder. Each may include only those that it uses.
mote_layer(core USES fmt::fmt Random123 nlohmann_json::nlohmann_json PRIVATE Eigen3::Eigen TBB::tbb PkgConfig::xxhash)
mote_layer(forces USES mote_core)
mote_layer(integrators USES mote_core)
mote_layer(volumes USES mote_core)
mote_layer(sim USES mote_forces mote_integrators PRIVATE Eigen3::Eigen)
mote_layer(render USES mote_volumes PRIVATE Eigen3::Eigen)
mote_layer(io USES mote_core
  PRIVATE yaml-cpp PkgConfig::OpenEXR OpenVDB::openvdb PkgConfig::xxhash PkgConfig::tinygltf PkgConfig::blosc
    PkgConfig::OpenColorIO PkgConfig::png PkgConfig::jpeg PkgConfig::turbojpeg PkgConfig::lz4 ZLIB::ZLIB
    PkgConfig::freetype PkgConfig::exif PkgConfig::lcms)
target_include_directories(mote_io SYSTEM PRIVATE ${UTF8CPP_INCLUDE_DIR})
target_compile_definitions(mote_io PRIVATE MOTE_FONT="${MOTE_FONT}")
mote_layer(shot USES mote_sim mote_render mote_io PRIVATE mote_gallery)
mote_layer(view USES mote_shot PRIVATE mote_page PkgConfig::httplib)

mote_embed(gallery shot/scene/gallery.hpp scenes "yaml|obj|png|jpg|hdr|exr|usda")
mote_embed(page view/server/page_files.hpp view/page "html|css|js|svg")

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(mote ${cli_sources})
mote_unite(mote ${cli_sources})
# OpenVDB first: the loader looks for its 50,000 symbols in every library that comes before it.
target_link_options(mote PRIVATE LINKER:--push-state,--no-as-needed $<TARGET_LINKER_FILE:OpenVDB::openvdb> LINKER:--pop-state)
target_link_libraries(mote PRIVATE mote_view CLI11::CLI11 spdlog::spdlog)
target_compile_definitions(mote PRIVATE MOTE_VERSION="${PROJECT_VERSION}")

# In a unity build a folder is one unit, so its headers are parsed once and its files inline one another. io is left
# out, because OpenVDB would take too much memory.
set_target_properties(mote mote_view mote_shot mote_sim mote_render mote_volumes mote_core PROPERTIES UNITY_BUILD ${MOTE_UNITY})
target_compile_options(mote PRIVATE -O1)

include(cmake/Package.cmake)
add_subdirectory(bench)

if(MOTE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
