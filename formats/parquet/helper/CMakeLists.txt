# Arrow's own CMake package would pull the rest of its prefix, such as another OpenSSL, into the whole build. Finding
# just these files keeps it to the targets that ask for it.
set(UPSERT_ARROW ${PROJECT_SOURCE_DIR}/.cache/arrow CACHE PATH "Where Apache Arrow is, if it is not the system's")
find_path(PARQUET_HEADERS parquet/arrow/reader.h HINTS ${UPSERT_ARROW} PATH_SUFFIXES include NO_CACHE)
find_library(PARQUET_LIBRARY parquet HINTS ${UPSERT_ARROW} PATH_SUFFIXES lib NO_CACHE)
find_library(ARROW_LIBRARY arrow HINTS ${UPSERT_ARROW} PATH_SUFFIXES lib NO_CACHE)
if(NOT (PARQUET_HEADERS AND PARQUET_LIBRARY AND ARROW_LIBRARY))
  message(STATUS "Parquet will not be built: Apache Arrow was not found (see docs/install.md)")
  return()
endif()

# conda's Arrow needs the newer C++ library that lies beside it.
cmake_path(GET ARROW_LIBRARY PARENT_PATH arrow_folder)
file(GLOB arrow_runtime ${arrow_folder}/libstdc++.so)

add_library(upsert_arrow INTERFACE)
target_include_directories(upsert_arrow SYSTEM INTERFACE ${PARQUET_HEADERS})
target_link_libraries(upsert_arrow INTERFACE ${PARQUET_LIBRARY} ${ARROW_LIBRARY} ${arrow_runtime})

find_package(Threads REQUIRED)
# Linking all of upsert_formats would bring in the system's OpenSSL, which may be too old for Arrow.
set(shared_sources arrow/arrow_records.cpp arrow/arrow_type.cpp arrow/pandas_index.cpp arrow/scalars.cpp
  arrow/speller.cpp typed/frames.cpp typed/writer.cpp)
list(TRANSFORM shared_sources PREPEND ../../)
add_executable(upsert-parquet main.cpp read.cpp write.cpp ${shared_sources})
target_link_libraries(upsert-parquet PRIVATE upsert_core upsert_arrow simdjson::simdjson Threads::Threads)
install(TARGETS upsert-parquet RUNTIME_DEPENDENCY_SET arrow DESTINATION libexec/upsert COMPONENT parquet)
if(arrow_folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
  return()
endif()

# An Arrow that is not the system's may lie in a clone that will be deleted, so the helper looks only in a folder beside
# itself: a link in the build, and a copy of the libraries that it needs once it is installed.
file(CREATE_LINK ${arrow_folder} ${PROJECT_BINARY_DIR}/arrow SYMBOLIC)
set_target_properties(upsert-parquet PROPERTIES INSTALL_RPATH $ORIGIN/arrow BUILD_WITH_INSTALL_RPATH ON)
install(RUNTIME_DEPENDENCY_SET arrow DESTINATION libexec/upsert/arrow COMPONENT parquet
  POST_EXCLUDE_REGEXES "^(/usr)?/lib")
set(CPACK_DEBIAN_PARQUET_PACKAGE_SHLIBDEPS OFF CACHE INTERNAL "It brings its libraries, or shares those of upsert")
