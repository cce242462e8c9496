# Arrow's own CMake package would pull the rest of its prefix, such as another OpenSSL, into the whole build. Finding
# just these files keeps it to the targets that ask for it.
set(UPSERT_ARROW ${PROJECT_SOURCE_DIR}/.cache/arrow CACHE PATH "Where Apache Arrow is, if it is not the system's")
find_path(PARQUET_HEADERS parquet/arrow/reader.h HINTS ${UPSERT_ARROW} PATH_SUFFIXES include NO_CACHE)
find_library(PARQUET_LIBRARY parquet HINTS ${UPSERT_ARROW} PATH_SUFFIXES lib NO_CACHE)
find_library(ARROW_LIBRARY arrow HINTS ${UPSERT_ARROW} PATH_SUFFIXES lib NO_CACHE)
if(NOT (PARQUET_HEADERS AND PARQUET_LIBRARY AND ARROW_LIBRARY))
  message(STATUS "Parquet will not be built: Apache Arrow was not found (see docs/files.md)")
  return()
endif()

# conda's Arrow needs the newer C++ library that lies beside it.
cmake_path(GET ARROW_LIBRARY PARENT_PATH arrow_folder)
file(GLOB arrow_runtime ${arrow_folder}/libstdc++.so)

add_library(upsert_arrow INTERFACE)
target_include_directories(upsert_arrow SYSTEM INTERFACE ${PARQUET_HEADERS})
target_link_libraries(upsert_arrow INTERFACE ${PARQUET_LIBRARY} ${ARROW_LIBRARY} ${arrow_runtime})

find_package(Threads REQUIRED)
add_executable(upsert-parquet main.cpp read.cpp speller.cpp write.cpp ../protocol.cpp ../../json/json_text.cpp)
target_link_libraries(upsert-parquet PRIVATE upsert_core upsert_arrow Threads::Threads)
# A path that CMake must rewrite on installing is padded with an empty entry, which searches the working folder.
set_target_properties(upsert-parquet PROPERTIES INSTALL_RPATH ${arrow_folder} BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS upsert-parquet DESTINATION libexec/upsert)
