upsert_add_tests(library_tests SOURCES typed_file_test.cpp LIBRARIES upsert_formats upsert_test_support)

if(UPSERT_LIBRARY)
  upsert_add_tests(call_tests SOURCES call_test.cpp whole_frame_test.cpp LIBRARIES upsert::upsert upsert_test_support)
endif()
