// What PostgreSQL's catalogs say of its tables.
#pragma once

#include <map>
#include <set>

#include "dialects/common/dialect.h"
#include "dialects/postgres/connection.h"

namespace upsert::postgres {

/// A bit of Table::traits: COPY would refuse the table or skip its rules.
inline constexpr std::uint32_t kNeedsInsertStatements = 1;
/// A bit of Table::traits: the table is at least partly on foreign servers, each of which commits separately.
inline constexpr std::uint32_t kHasForeignParts = 2;
/// A bit of Table::traits: other tables inherit from this one.
inline constexpr std::uint32_t kHasHeirs = 4;

/// A query prefix that defines `family`: the oids of the table $1, its partitions and its inheritance children.
inline constexpr std::string_view kWithFamily =
    "WITH RECURSIVE family(oid) AS (SELECT $1::regclass::oid "
    "UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = family.oid) ";

class PostgresCatalog final : public WritableCatalog {
 public:
  explicit PostgresCatalog(Connection& connection) : connection_(&connection) {}

  std::optional<Table> describe(const std::string& name) override;
  std::vector<std::string> table_names() override;
  std::vector<ListedTable> list_tables() override;
  void expect(const std::vector<std::string>& names) override;
  Column predict_column(const NewColumn& column) const override;
  void create_table(const std::string& name, std::span<const Column> columns,
                    std::span<const std::string> key) override;
  void add_column(const Table& table, const Column& column) override;
  std::optional<Column> predict_widening(const Column& column, const ColumnType& type) const override;
  void widen_column(const Table& table, const Column& wider) override;

  /// Whether a table that has been described lies on another server.
  bool is_foreign(const std::string& table_id) const { return foreign_tables_.contains(table_id); }

  /// Whether this role can lock a table that has been described, if only against TRUNCATE and ALTER.
  bool may_lock_to_read(const std::string& table_id) const { return lockable_tables_.contains(table_id); }
  /// Whether it may read some column of such a table, which takes that lock too.
  bool may_read(const std::string& table_id) const { return readable_tables_.contains(table_id); }

  /// In one round trip, runs `statements`, asks anew about the expected tables, and runs `closing`. Returns the results
  /// of `statements`.
  std::vector<Result> refresh(std::vector<std::string> statements, const std::vector<std::string>& closing = {});
  /// Call it before anything that may change a table's description.
  void forget() { expected_.clear(); }

 private:
  /// The answers to the queries that every description needs.
  using Answers = std::vector<Result>;

  /// Runs `work` in the current transaction, or else in one of its own, which costs nothing if `work` sends nothing.
  void in_a_transaction(const std::function<void()>& work);
  std::optional<Table> read(const std::string& name, const Answers& answers);
  /// Returns whether the table's unique indexes cover all of its rows, which they do not under inheritance.
  bool read_traits(Table& table, const Result& traits);
  bool is_managed_by_extension(const Table& table, const std::string& catalogs);
  void read_behind_view(Table& view);
  void read_triggers(Table& table);
  void read_foreign_keys(Table& table, const Result& rows);
  void alter_table(const std::string& sql);
  void change_schema(const std::string& sql);

  Connection* connection_;
  std::map<std::string, Answers> expected_;
  std::set<std::string> foreign_tables_;
  std::set<std::string> lockable_tables_;
  std::set<std::string> readable_tables_;
};

}  // namespace upsert::postgres
