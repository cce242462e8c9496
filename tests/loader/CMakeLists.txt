upsert_add_tests(loader_tests
  SOURCES option_test.cpp resources_test.cpp type_guess_test.cpp
  LIBRARIES upsert_loader upsert_test_support)
