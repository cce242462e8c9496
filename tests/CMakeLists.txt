find_package(GTest REQUIRED)
find_program(RCLONE rclone HINTS ${PROJECT_SOURCE_DIR}/.cache/rclone/bin NO_CACHE REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(fmt REQUIRED)

# Optimising a test takes longer than running it. The code under test keeps the build's own flags.
add_compile_options(-O0)

# Otherwise libraries and executables would be compiled differently, and could not share a precompiled header.
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)

# The Python that has the packages for the tests, which the first one on the PATH may not.
find_program(PACKAGED_PYTHON python3 PATHS ENV CMAKE_PREFIX_PATH /usr PATH_SUFFIXES bin NO_DEFAULT_PATH REQUIRED)
add_compile_definitions(PACKAGED_PYTHON="${PACKAGED_PYTHON}")

# What every test includes is parsed once.
add_library(upsert_test_frameworks STATIC support/main.cpp)
target_link_libraries(upsert_test_frameworks PUBLIC GTest::gmock rapidcheck fmt::fmt)
target_precompile_headers(upsert_test_frameworks PRIVATE
  <filesystem> <fmt/format.h> <gmock/gmock.h> <gtest/gtest.h> <rapidcheck/gtest.h>)

# upsert_add_tests(NAME SOURCES file... [LIBRARIES target...] [SHARDS count])
#
# Builds `build/tests/NAME`. CTest runs it as one process, or as SHARDS of them side by side, and never as one for each
# case: every process that needs PostgreSQL has to start a server.
function(upsert_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" SHARDS "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE upsert_test_frameworks ${arg_LIBRARIES})
  target_precompile_headers(${name} REUSE_FROM upsert_test_frameworks)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

  if(NOT arg_SHARDS)
    add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
    return()
  endif()
  foreach(shard RANGE 1 ${arg_SHARDS})
    math(EXPR index "${shard} - 1")
    add_test(NAME ${name}.${shard} COMMAND ${name} --gtest_brief=1)
    set_tests_properties(${name}.${shard} PROPERTIES
      ENVIRONMENT "GTEST_TOTAL_SHARDS=${arg_SHARDS};GTEST_SHARD_INDEX=${index}")
  endforeach()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
