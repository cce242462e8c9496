find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(PostgreSQL REQUIRED)

# Debian keeps the server's programs off the PATH.
file(GLOB postgres_folders /usr/lib/postgresql/*/bin)
find_program(INITDB initdb PATHS ${postgres_folders} REQUIRED)
file(REAL_PATH ${INITDB} initdb)
cmake_path(GET initdb PARENT_PATH postgres_programs)

# Debian has MariaDB's server, and conda-forge has MySQL's.
find_program(MYSQL_SERVER NAMES mariadbd mysqld PATHS /usr/sbin /usr/libexec REQUIRED)

add_library(upsert_test_support STATIC
  database.cpp
  mysql_server.cpp
  postgres_server.cpp
  process.cpp
  report.cpp
  scratch.cpp
  session.cpp
  upsert.cpp)
target_link_libraries(upsert_test_support
  PUBLIC upsert_test_frameworks
  PRIVATE upsert_core Boost::json PostgreSQL::PostgreSQL PkgConfig::mariadb PkgConfig::sqlite)
target_precompile_headers(upsert_test_support REUSE_FROM upsert_test_frameworks)
target_compile_definitions(upsert_test_support PRIVATE
  MYSQL_SERVER="${MYSQL_SERVER}"
  POSTGRES_PROGRAMS="${postgres_programs}"
  UPSERT_EXECUTABLE="${PROJECT_BINARY_DIR}/upsert"
  UPSERT_SOURCES="${PROJECT_SOURCE_DIR}")

upsert_add_tests(support_tests SOURCES support_test.cpp LIBRARIES upsert_test_support)
