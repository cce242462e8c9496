upsert_add_tests(dialect_tests
  SOURCES
    arrays_test.cpp
    catalog_test.cpp
    dialect_test.cpp
    effort_test.cpp
    jsonb_test.cpp
    mysql_test.cpp
    particulars_test.cpp
    rows_test.cpp
    transaction_test.cpp
    url_test.cpp
    wire_test.cpp
  LIBRARIES upsert_dialects upsert_test_support PkgConfig::mariadb PkgConfig::sqlite)
