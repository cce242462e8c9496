upsert_add_tests(docs_tests SOURCES docs_test.cpp LIBRARIES upsert_test_support)
add_dependencies(docs_tests upsert)
