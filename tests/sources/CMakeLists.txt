file(GLOB sources CONFIGURE_DEPENDS *.cpp)
upsert_add_tests(sources_tests SOURCES ${sources} ../behaviour/harness/load_test.cpp
  LIBRARIES upsert_test_support upsert_sources SHARDS 2)
target_compile_definitions(sources_tests PRIVATE RCLONE="${RCLONE}")
set_target_properties(sources_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
add_dependencies(sources_tests upsert)
