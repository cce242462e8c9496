find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)
find_library(ICONV iconv)  # glibc has iconv built in, but conda-forge's header stands for a library.
pkg_check_modules(highway REQUIRED libhwy)
pkg_check_modules(format_libraries REQUIRED IMPORTED_TARGET
  expat libisal libutf8proc libzip libzstd pugixml)

add_library(upsert_formats STATIC
  open.cpp
  registry.cpp
  signatures.cpp
  archive/gzip.cpp
  archive/zip.cpp
  archive/zip_writer.cpp
  archive/zstd.cpp
  arrow/arrow_records.cpp
  arrow/arrow_stream.cpp
  arrow/arrow_type.cpp
  arrow/pandas_index.cpp
  arrow/scalars.cpp
  arrow/speller.cpp
  common/grid.cpp
  common/output.cpp
  common/record_sink.cpp
  csv/copy_writer.cpp
  csv/escapes.cpp
  csv/general_scanner.cpp
  csv/quote_problems.cpp
  csv/reader.cpp
  csv/scanner.cpp
  csv/writer.cpp
  json/field_tree.cpp
  json/framer.cpp
  json/reader.cpp
  json/record_parser.cpp
  json/unwrapper.cpp
  json/wrapper.cpp
  json/writer.cpp
  parquet/helper_process.cpp
  parquet/reader.cpp
  parquet/writer.cpp
  reading/column_clues.cpp
  reading/header_search.cpp
  reading/reading.cpp
  reading/record_list.cpp
  reading/sniffer.cpp
  reading/type_guess.cpp
  stream/byte_finder.cpp
  stream/byte_sink.cpp
  stream/byte_source.cpp
  stream/encoding.cpp
  stream/file_limits.cpp
  stream/line_cutter.cpp
  stream/text_window.cpp
  stream/utf8.cpp
  typed/frames.cpp
  typed/reader.cpp
  typed/writer.cpp
  xlsx/cell_text.cpp
  xlsx/dates.cpp
  xlsx/format_code.cpp
  xlsx/merged_cells.cpp
  xlsx/new_workbook.cpp
  xlsx/reader.cpp
  xlsx/sheet.cpp
  xlsx/sheet_rows.cpp
  xlsx/workbook_source.cpp
  xlsx/writer.cpp
  xlsx/xml.cpp
  xlsx/xml_fragment.cpp
  xlsx/zero_padding.cpp)
target_link_libraries(upsert_formats PUBLIC upsert_core PRIVATE PkgConfig::format_libraries simdjson::simdjson Threads::Threads)
target_link_libraries(upsert_formats PRIVATE $<$<BOOL:${ICONV}>:${ICONV}>)
target_include_directories(upsert_formats SYSTEM PRIVATE ${highway_INCLUDE_DIRS})

# Highway includes this file several times over, which a unity build cannot do.
set_source_files_properties(stream/byte_finder.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_subdirectory(parquet/helper)
