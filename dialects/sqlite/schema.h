// What can be learnt only by going through a SQLite database's whole schema, by the name that it is about. Reading it
// once keeps the cost of a job in step with its tables.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/values/table.h"

namespace upsert::sqlite {

class Connection;

struct ForeignKey {
  std::string name;  ///< A generated name, unlike any that a user would choose.
  std::string child;
  std::string parent;
  bool may_be_deferred = false;
  Reference::OnDelete on_delete = Reference::OnDelete::Refuse;
  bool passes_updates_on = false;
  std::vector<std::string> columns;
  std::vector<std::string> referenced;  ///< As the parent spells them. A name is empty if it has no such column.
};

class Schema {
 public:
  /// A table, a view or an index of the main database.
  struct Entry {
    std::string name;
    std::string sql;
    bool is_table = false;
    bool stores_rows = false;           ///< It is neither a view nor a virtual table.
    std::vector<std::string> triggers;  ///< Their SQL.
    std::vector<const ForeignKey*> own_keys;
    std::vector<const ForeignKey*> referring_keys;
  };

  explicit Schema(Connection& connection);
  Schema(const Schema&) = delete;
  Schema& operator=(const Schema&) = delete;
  ~Schema() = default;

  /// Whether the schema is still as it was read, unless a change to it has been rolled back.
  bool is_current(Connection& connection) const { return version_ == version_of(connection); }
  static std::int64_t version_of(Connection& connection);

  /// `name` may be in any case. The entry is empty if there is none.
  const Entry& operator[](std::string_view name) const;
  /// In the order of their children's names, as are those of an entry.
  const std::vector<ForeignKey>& foreign_keys() const { return keys_; }

 private:
  void read_foreign_keys(Connection& connection);

  std::int64_t version_;
  std::map<std::string, Entry> entries_;  ///< By their names in lower case.
  std::vector<ForeignKey> keys_;
};

}  // namespace upsert::sqlite
