upsert_add_tests(packaging_tests SOURCES packaging_test.cpp LIBRARIES upsert_test_support)
add_dependencies(packaging_tests upsert manual)
find_program(PROMTOOL promtool REQUIRED)
target_compile_definitions(packaging_tests PRIVATE
  UPSERT_BUILD="${PROJECT_BINARY_DIR}" CMAKE="${CMAKE_COMMAND}" PROMTOOL="${PROMTOOL}")
if(TARGET upsert-parquet)
  add_dependencies(packaging_tests upsert-parquet)
  target_compile_definitions(packaging_tests PRIVATE UPSERT_HAS_PARQUET)
endif()
if(UPSERT_LIBRARY)
  add_dependencies(packaging_tests upsert_shared)
  target_compile_definitions(packaging_tests PRIVATE UPSERT_HAS_LIBRARY
    CMAKE_GENERATOR="${CMAKE_GENERATOR}" CXX="${CMAKE_CXX_COMPILER}" CXX_FLAGS="${CMAKE_CXX_FLAGS}")
endif()
