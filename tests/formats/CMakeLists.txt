pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)

upsert_add_tests(format_tests
  SOURCES archive_test.cpp csv_test.cpp export_test.cpp files.cpp json_test.cpp reading_test.cpp
    round_trip_test.cpp
    signatures_test.cpp xlsx_test.cpp
  LIBRARIES upsert_apps upsert_test_support PkgConfig::libzip)

if(NOT TARGET upsert-parquet)
  return()
endif()

add_executable(parquet_samples parquet_samples.cpp)
target_link_libraries(parquet_samples PRIVATE upsert_arrow)
set_target_properties(parquet_samples PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

target_sources(format_tests PRIVATE parquet_test.cpp)
add_dependencies(format_tests parquet_samples upsert-parquet)
# The tests lie in a folder of their own, so they find the helper as an installed program does.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/upsert)
file(CREATE_LINK ../../upsert-parquet ${PROJECT_BINARY_DIR}/libexec/upsert/upsert-parquet SYMBOLIC)
