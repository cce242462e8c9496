upsert_add_tests(core_tests
  SOURCES context_test.cpp conversion_test.cpp decimal_test.cpp key_test.cpp short_cut_test.cpp spool_test.cpp text_test.cpp time_test.cpp
  LIBRARIES upsert_core)
