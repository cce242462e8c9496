# How every target is compiled. A build that names no type is optimised.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
if(NOT UPSERT_TESTS)  # A build with tests keeps its assertions.
  string(APPEND CMAKE_CXX_FLAGS_RELEASE " -DNDEBUG")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # There are none, and newer CMake would read every file twice.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Most of a file's compile time goes to its headers, so joining files makes a first build much faster. The dist preset
# turns this off, since it hides a missing include.
option(CMAKE_UNITY_BUILD "Compile several source files as one" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16 CACHE STRING "How many files are joined")
if(CMAKE_UNITY_BUILD)
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)  # GCC takes a joined file for a header.
endif()

# The executable and the shared library are made of the same objects. Hidden symbols keep those as fast as they can be.
if(UPSERT_LIBRARY)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  set(CMAKE_CXX_VISIBILITY_PRESET hidden)
endif()

# GCC 12 reports overlaps that do not exist in std::string's own concatenation, hence -Wno-restrict.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
include_directories(${PROJECT_SOURCE_DIR})

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

find_package(PkgConfig REQUIRED)
