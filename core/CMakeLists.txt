find_package(fmt REQUIRED)
find_package(FastFloat REQUIRED)
find_package(Boost 1.81 REQUIRED)
find_library(CCTZ cctz REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

add_library(upsert_core STATIC
  bad_rows.cpp
  calendar.cpp
  conversion.cpp
  conversion_numbers.cpp
  conversion_times.cpp
  decimal.cpp
  file.cpp
  interrupt.cpp
  key.cpp
  key_order.cpp
  look_alikes.cpp
  meaning.cpp
  number_spelling.cpp
  plan.cpp
  problem.cpp
  row_text.cpp
  sorter.cpp
  spool.cpp
  stored_form.cpp
  table.cpp
  text.cpp
  time_spelling.cpp
  value.cpp)
target_link_libraries(upsert_core PUBLIC fmt::fmt Boost::headers ${CCTZ} PRIVATE FastFloat::fast_float PkgConfig::utf8proc)
