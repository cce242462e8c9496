// A connection to MySQL or MariaDB that can only read, with errors as exceptions.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dialects/mysql/login.h"

namespace upsert::mysql {

/// A small result, held whole. NULL is empty.
using TextRows = std::vector<std::vector<std::string>>;

/// Who wrote a statement, which decides whose fault its failure is.
enum class Author : std::uint8_t { Dialect, User };

class Connection {
 public:
  /// No setting of the server then limits the rows or affects a value, and times are in UTC.
  Connection(const Login& login, double wait_seconds);

  /// Runs `statements` in one round trip, and returns the rows of each.
  std::vector<TextRows> execute(const std::vector<std::string>& statements);

  MYSQL* handle() const { return handle_.get(); }

  /// Ends the connection, and with it any call in progress. Any thread may call this.
  void cut() const;

 private:
  Handle handle_;
  int socket_;
};

/// Throws the Failure that corresponds to the error `number` of the server or the library.
[[noreturn]] void throw_error(unsigned number, const std::string& message, Author author);

std::string backquoted(std::string_view name);
// These two mean the same in any `sql_mode`.
std::string bytes_literal(std::string_view bytes);
std::string text_literal(std::string_view text);

}  // namespace upsert::mysql
