upsert_add_tests(hint_tests
  SOURCES code_list.cpp following_test.cpp idle_options_test.cpp names_test.cpp problems_test.cpp
          remedy_cases.cpp ../behaviour/harness/load_test.cpp
  LIBRARIES upsert_test_support)
set_target_properties(hint_tests PROPERTIES UNITY_BUILD ON)
add_dependencies(hint_tests upsert)
if(TARGET upsert-parquet)
  add_dependencies(hint_tests upsert-parquet)
  target_compile_definitions(hint_tests PRIVATE UPSERT_HAS_PARQUET)
endif()
