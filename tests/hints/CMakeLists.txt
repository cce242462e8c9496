upsert_add_tests(hint_tests
  SOURCES code_list.cpp following_test.cpp names_test.cpp problems_test.cpp ../behaviour/harness/load_test.cpp
  LIBRARIES upsert_test_support)
set_target_properties(hint_tests PROPERTIES UNITY_BUILD ON)
add_dependencies(hint_tests upsert)
