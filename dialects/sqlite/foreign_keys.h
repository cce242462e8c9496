// A SQLite database's foreign keys, and finding which of them a change breaks. SQLite's own message does not say.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/rows/row.h"
#include "core/rows/specs.h"
#include "dialects/sqlite/connection.h"
#include "dialects/sqlite/locator.h"

namespace upsert::sqlite {

/// SQLite's message, which also serves as the name of all the foreign keys that a statement checks.
inline constexpr std::string_view kForeignKeyFailed = "FOREIGN KEY constraint failed";
/// The name of the constraint, in a refusal that may also be a deferred key's.
inline constexpr std::string_view kAllForeignKeys = "all foreign keys";

/// Whether no trigger or cascading delete takes a write to `table` into another table.
bool writes_stay_in(const Table& table);

/// The foreign keys that a write to `table` may break.
std::vector<ForeignKey> keys_within_reach(Connection& connection, const Table& table);

/// Whether a foreign key refers to `column`, or to a generated column, which may depend on it.
bool is_referred_to(Connection& connection, const Table& table, const Column& column);

/// Such as `new."a", new."b"`.
std::string qualified_names(const std::vector<std::string>& columns, std::string_view qualifier);

/// The condition that the child row called `row` is an orphan.
std::string is_orphan(const ForeignKey& key, std::string_view row);

/// `"orders" ("customer") refers to "customers" ("id")`
std::string describe_foreign_key(const ForeignKey& key);

/// A query that takes a value for each of the key's columns, and finds a row if those have no parent.
std::string missing_parent_sql(const ForeignKey& key);
std::string describe_missing_parent(const ForeignKey& key);

/// Explains the refusal of one change to a spec's table. Ask once the refused statement has been undone.
class BrokenKeyFinder {
 public:
  /// The arguments must outlive the finder.
  BrokenKeyFinder(Connection& connection, const ScanSpec& spec, const Locator& locator);

  /// Describes a key for which a row with these encoded `cells` has no parent. Empty if there is none.
  std::string find_missing_parent(std::string_view cells);
  /// Describes a key by which other rows refer to the stored row of an update or a delete. Empty if there is none.
  std::string find_children(const Row& change);

 private:
  struct Search {
    std::string description;
    std::vector<std::size_t> columns;  ///< The spec's columns that the statement takes, if it takes no locator.
    Statement statement;
  };

  void add_parent_search(Connection& connection, const ForeignKey& key);
  void add_child_search(Connection& connection, const ForeignKey& key);

  const ScanSpec* spec_;
  const Locator* locator_;
  std::vector<Search> parent_searches_;
  std::vector<Search> child_searches_;
};

}  // namespace upsert::sqlite
