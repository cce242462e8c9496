find_package(simdjson REQUIRED)
pkg_check_modules(hwy REQUIRED IMPORTED_TARGET libhwy)

add_library(upsert_formats STATIC
  csv/reader.cpp
  csv/scanner.cpp
  grid.cpp
  header_search.cpp
  record_source.cpp
  refusal.cpp
  registry.cpp
  stream/byte_finder.cpp
  stream/byte_source.cpp
  stream/encoding.cpp
  stream/text_window.cpp
  stream/utf8.cpp)
target_link_libraries(upsert_formats PUBLIC upsert_core PRIVATE PkgConfig::hwy simdjson::simdjson)

# Highway includes this file several times over, which a unity build cannot do.
set_source_files_properties(stream/byte_finder.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
