#include "dialects/sqlite/users_sql.h"

#include <fmt/format.h>

#include <cstring>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/values/conversion.h"

namespace upsert::sqlite {
namespace {

/// SQLite's own parser tells whether a statement controls the transaction, however its comments and quotes are written.
Statement prepare_within_transaction(Connection& connection, const std::string& sql) {
  bool controls_transaction = false;
  const auto watch = [](void* found, int action, const char*, const char*, const char*, const char*) {
    *static_cast<bool*>(found) |= action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT;
    return SQLITE_OK;
  };
  sqlite3_set_authorizer(connection.handle(), watch, &controls_transaction);
  const std::unique_ptr<sqlite3, void (*)(sqlite3*)> watching(
      connection.handle(), [](sqlite3* handle) { sqlite3_set_authorizer(handle, nullptr, nullptr); });
  Statement prepared(connection, sql);
  if (controls_transaction) throw_ends_transaction();
  if (prepared.handle() == nullptr) throw setup_error("bad-sql"_code, "there is no statement");

  sqlite3_stmt* next = nullptr;
  const int code = sqlite3_prepare_v2(connection.handle(), sql.c_str() + std::strlen(sqlite3_sql(prepared.handle())),
                                      -1, &next, nullptr);
  sqlite3_finalize(next);
  if (code != SQLITE_OK || next != nullptr) {
    throw setup_error("bad-sql"_code, "it holds more than one statement", "give each statement by itself");
  }
  return prepared;
}

}  // namespace

CheckedRows run_users_statement(Connection& connection, const UserStatement& statement, StatementUse use) {
  Statement prepared = prepare_within_transaction(connection, statement.with_placeholders('?'));
  const int columns = sqlite3_column_count(prepared.handle());
  if (use == StatementUse::Check && (columns == 0 || sqlite3_stmt_readonly(prepared.handle()) == 0)) {
    throw setup_error("bad-sql"_code, "it is not a query");
  }
  // Bound as text, 5 would be greater than any count. A column of text turns the number back into the same text.
  for (const std::string& value : statement.values)
    prepared.bind(number_spelt_exactly(value).value_or(Value::text(value)));

  CheckedRows rows;
  while (prepared.step()) {
    if (use == StatementUse::Effect) continue;
    rows.add(columns, [&](int column) {
      return fmt::format("{} {}", sqlite3_column_name(prepared.handle(), column),
                         prepared.value(column).is_null() ? "NULL" : abbreviated(prepared.text(column)));
    });
  }
  return rows;
}

}  // namespace upsert::sqlite
