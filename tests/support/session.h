// A test's own connection to a database. It shares no code with the dialects, so that it can judge them.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace upsert::test {

/// Each row reads `a|b|~`: `|` parts the cells and `~` is NULL. Reals are as short as they can be, bytes are `\x00ff`.
using Rows = std::vector<std::string>;

/// An error of the database is a thrown std::runtime_error. An open transaction is rolled back at the end.
class Session {
 public:
  virtual ~Session() = default;

  /// Runs one or more statements, and returns the last one's rows in the order that the database gave them.
  virtual Rows rows(const std::string& sql) = 0;
  void execute(const std::string& sql) { rows(sql); }
  /// The only row of `query`.
  std::string value(const std::string& query);
};

/// Creates the file if it is missing.
std::unique_ptr<Session> open_sqlite(const std::string& path);
std::unique_ptr<Session> open_mysql(const std::string& socket, const std::string& database);
std::unique_ptr<Session> open_postgres(const std::string& url);

}  // namespace upsert::test
