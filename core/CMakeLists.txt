find_package(fmt REQUIRED)
find_package(FastFloat REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

add_library(upsert_core STATIC
  calendar.cpp
  file.cpp
  interrupt.cpp
  problem.cpp
  text.cpp
  value.cpp)
target_link_libraries(upsert_core PUBLIC fmt::fmt PRIVATE FastFloat::fast_float PkgConfig::utf8proc)
