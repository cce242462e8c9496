upsert_add_tests(step_tests
  SOURCES match_test.cpp planner_test.cpp split_test.cpp step_test.cpp table_steps_test.cpp verify_test.cpp
  LIBRARIES upsert_loader upsert_test_support)
set_target_properties(step_tests PROPERTIES UNITY_BUILD ON)
