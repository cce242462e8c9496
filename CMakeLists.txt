cmake_minimum_required(VERSION 3.25)
project(upsert VERSION 0.3.0 DESCRIPTION "Merge a flat file into a SQLite or PostgreSQL table by key" LANGUAGES C CXX)

option(UPSERT_TESTS "Build the tests" OFF)
option(UPSERT_LIBRARY "Build the shared library and the Python package" OFF)

include(cmake/Compiler.cmake)
include(cmake/Embed.cmake)

# From the lowest layer to the highest. Each may include only those above it in this list.
add_subdirectory(core)
add_subdirectory(dialects)
add_subdirectory(formats)
add_subdirectory(sources)
add_subdirectory(workers)
add_subdirectory(loader)
add_subdirectory(library)
add_subdirectory(apps)
add_subdirectory(packaging)
if(UPSERT_LIBRARY)
  add_subdirectory(python)
endif()

if(UPSERT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
