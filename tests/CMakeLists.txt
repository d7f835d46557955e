find_package(GTest REQUIRED)
find_path(RAPIDCHECK_INCLUDE_DIR rapidcheck.h REQUIRED)
find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX "_fuzzer\\.cpp$")
add_subdirectory(fuzz)
add_executable(mote_tests ${test_sources})
mote_unite(mote_tests ${test_sources})
if(MOTE_UNITY)
  set_target_properties(mote_tests PROPERTIES UNITY_BUILD ON)
endif()
add_dependencies(mote_tests mote)
target_include_directories(mote_tests SYSTEM PRIVATE ${RAPIDCHECK_INCLUDE_DIR})
target_link_libraries(mote_tests PRIVATE mote_shot GTest::gtest_main ${RAPIDCHECK_LIBRARY}
  OpenVDB::openvdb PkgConfig::OpenEXR PkgConfig::png PkgConfig::jpeg PkgConfig::lcms PkgConfig::lz4 ZLIB::ZLIB nlohmann_json::nlohmann_json)
target_compile_definitions(mote_tests PRIVATE
  MOTE_PROGRAM="$<TARGET_FILE:mote>" MOTE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_precompile_headers(mote_tests PRIVATE ${MOTE_COMMON_HEADERS} <gtest/gtest.h>)
# The tests only drive the libraries, and optimising them would double the build's time.
target_compile_options(mote_tests PRIVATE -O0)
gtest_discover_tests(mote_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 1200)
add_test(NAME Manual.ExamplesRunAndLinksLead
  COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/docs/examples.py $<TARGET_FILE:mote>)
add_test(NAME Schema.AcceptsEverySceneAndRefusesMistakes
  COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/batch/schema.py $<TARGET_FILE:mote>)
add_test(NAME Viewer.Server
  COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/view/server.py $<TARGET_FILE:mote>)
add_test(NAME Viewer.PageInChromium
  COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/view/page.py $<TARGET_FILE:mote>)
