find_program(PGBOUNCER pgbouncer PATHS /usr/sbin REQUIRED)
find_program(SOFFICE soffice REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp harness/*.cpp)
upsert_add_tests(behaviour_tests SOURCES ${sources} LIBRARIES upsert_test_support upsert_core SHARDS 4)
target_compile_definitions(behaviour_tests PRIVATE PGBOUNCER="${PGBOUNCER}" RCLONE="${RCLONE}" SOFFICE="${SOFFICE}")
# These files use no templates of their own, so nearly all their time goes to GoogleTest's, which a unit pays once.
set_target_properties(behaviour_tests PROPERTIES UNITY_BUILD ON)
add_dependencies(behaviour_tests upsert)
if(TARGET upsert-parquet)
  target_compile_definitions(behaviour_tests PRIVATE UPSERT_HAS_PARQUET)
  add_dependencies(behaviour_tests upsert-parquet)
endif()
