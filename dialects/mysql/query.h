// A prepared query, whose rows are streamed. Only a prepared one gives every bit of a `float`.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "dialects/common/readable_database.h"
#include "dialects/mysql/connection.h"

namespace upsert::mysql {

/// It must not outlive the connection.
class Query {
 public:
  /// Prepares the user's `sql`.
  Query(Connection& connection, const std::string& sql);

  /// Prepares and reads the dialect's own `sql`, which has no parameters. With MariaDB that takes one round trip.
  static void read_at_once(Connection& connection, const std::string& sql, std::span<const Column> columns,
                           const RowVisitor& visit);

  /// Empty if the statement gives no rows.
  std::span<const MYSQL_FIELD> fields() const;

  /// Runs the query, whose fields are the `exact_value`s of `columns`. It returns only if the server has said that all
  /// the rows were sent. If it throws, the connection may be gone.
  void read(std::span<const std::string> parameters, std::span<const Column> columns, const RowVisitor& visit);

 private:
  Query(Connection& connection, Author author);

  [[noreturn]] void fail() const;
  void execute(std::span<const std::string> parameters);
  void fetch_all(std::span<const Column> columns, const RowVisitor& visit);

  Connection* connection_;
  Author author_;
  std::unique_ptr<MYSQL_STMT, decltype(&mysql_stmt_close)> statement_;
};

}  // namespace upsert::mysql
