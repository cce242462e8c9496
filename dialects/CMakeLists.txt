pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET GLOBAL sqlite3>=3.37)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)
pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq>=14)
pkg_check_modules(mariadb REQUIRED IMPORTED_TARGET GLOBAL libmariadb>=3.3)
find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS url)

add_library(upsert_dialects STATIC
  registry.cpp
  common/shapes.cpp
  common/sql.cpp
  common/sql_words.cpp
  common/statement.cpp
  common/triggers.cpp
  postgres/arrays.cpp
  mysql/catalog.cpp
  mysql/connection.cpp
  mysql/database.cpp
  mysql/login.cpp
  mysql/query.cpp
  mysql/reader.cpp
  mysql/types.cpp
  mysql/url.cpp
  postgres/batches.cpp
  postgres/catalog.cpp
  postgres/checks.cpp
  postgres/connection.cpp
  postgres/connection_string.cpp
  postgres/database.cpp
  postgres/defaults.cpp
  postgres/digests.cpp
  postgres/errors.cpp
  postgres/forms.cpp
  postgres/jsonb.cpp
  postgres/lock_watch.cpp
  postgres/locks.cpp
  postgres/login.cpp
  postgres/outputs.cpp
  postgres/partitions.cpp
  postgres/reader.cpp
  postgres/sequences.cpp
  postgres/snapshots.cpp
  postgres/table_sizes.cpp
  postgres/types.cpp
  postgres/user_query.cpp
  postgres/values_list.cpp
  postgres/wire.cpp
  postgres/writer.cpp
  sqlite/catalog.cpp
  sqlite/checks.cpp
  sqlite/connection.cpp
  sqlite/database.cpp
  sqlite/database_file.cpp
  sqlite/declarations.cpp
  sqlite/fault_finder.cpp
  sqlite/foreign_keys.cpp
  sqlite/key_search.cpp
  sqlite/locator.cpp
  sqlite/orphans.cpp
  sqlite/reader.cpp
  sqlite/schema.cpp
  sqlite/spellings.cpp
  sqlite/user_query.cpp
  sqlite/users_sql.cpp
  sqlite/write_buffer.cpp
  sqlite/writer.cpp)
target_link_libraries(upsert_dialects PUBLIC upsert_core
  PRIVATE Boost::url OpenSSL::Crypto PkgConfig::mariadb PkgConfig::sqlite PkgConfig::libpq Threads::Threads)
