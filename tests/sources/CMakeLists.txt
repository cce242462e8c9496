find_program(SYSTEM_RCLONE rclone PATHS /usr/bin NO_DEFAULT_PATH NO_CACHE)

# Where the system's rclone is another one, the tests that match `filter` also run with it as the client.
function(upsert_add_source_tests name filter)
  upsert_add_tests(${name} SOURCES ${ARGN} ../behaviour/harness/load_test.cpp
    LIBRARIES upsert_test_support upsert_sources SHARDS 2)
  target_compile_definitions(${name} PRIVATE RCLONE="${RCLONE}")
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  add_dependencies(${name} upsert)
  if(SYSTEM_RCLONE AND NOT SYSTEM_RCLONE STREQUAL RCLONE)
    add_test(NAME ${name}.system_rclone COMMAND ${name} --gtest_brief=1 --gtest_filter=${filter})
    set_tests_properties(${name}.system_rclone PROPERTIES ENVIRONMENT UPSERT_TEST_RCLONE=${SYSTEM_RCLONE})
  endif()
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /bucket_test.cpp$)
upsert_add_source_tests(sources_tests Remote.* ${sources} ../behaviour/harness/proxy.cpp)
if(TARGET upsert-parquet)
  add_dependencies(sources_tests upsert-parquet)
  target_compile_definitions(sources_tests PRIVATE UPSERT_HAS_PARQUET)
endif()

# scripts/test says if these are left out, and fails in CI.
execute_process(COMMAND ${RCLONE} copyurl --help OUTPUT_VARIABLE help)
if(help MATCHES --urls)
  upsert_add_source_tests(bucket_tests Bucket.* bucket_test.cpp)
endif()
