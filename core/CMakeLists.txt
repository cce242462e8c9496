find_package(fmt REQUIRED)
find_package(FastFloat REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG)
find_package(absl REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

add_library(upsert_core STATIC
  base/cancellation.cpp
  base/child_process.cpp
  base/file.cpp
  base/installation.cpp
  base/json_text.cpp
  base/nearest_name.cpp
  base/passwords.cpp
  base/problem.cpp
  base/text.cpp
  plan/bounds.cpp
  plan/history.cpp
  plan/key.cpp
  plan/key_order.cpp
  plan/plan.cpp
  plan/row_text.cpp
  plan/selection.cpp
  rows/bad_rows.cpp
  rows/look_alikes.cpp
  rows/sorter.cpp
  rows/specs.cpp
  rows/spool.cpp
  values/array_text.cpp
  values/calendar.cpp
  values/comparer.cpp
  values/condition.cpp
  values/conversion.cpp
  values/conversion_exact.cpp
  values/conversion_numbers.cpp
  values/conversion_times.cpp
  values/date_formats.cpp
  values/decimal.cpp
  values/number_spelling.cpp
  values/stored_form.cpp
  values/table.cpp
  values/time_spelling.cpp
  values/value.cpp
  values/widening.cpp)
target_link_libraries(upsert_core PUBLIC fmt::fmt Boost::headers absl::time PRIVATE FastFloat::fast_float PkgConfig::utf8proc)
target_link_libraries(upsert_core PRIVATE ${CMAKE_DL_LIBS})
set_source_files_properties(base/installation.cpp PROPERTIES COMPILE_DEFINITIONS UPSERT_VERSION="${PROJECT_VERSION}")
