// Finding the columns that a refusal is about. SQLite tells them only in its message.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/values/table.h"
#include "dialects/sqlite/connection.h"

namespace upsert::sqlite {

class FaultFinder {
 public:
  /// `table` must outlive the finder.
  FaultFinder(Connection& connection, const Table& table);

  /// The columns that `message` names, itself or by the name of a CHECK constraint. A trigger's own message names none.
  std::vector<std::string> columns_in(std::string_view message) const;

 private:
  const Table* table_;
  std::vector<std::string> definition_;  ///< The words of the table's CREATE TABLE.
};

}  // namespace upsert::sqlite
