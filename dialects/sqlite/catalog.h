// What SQLite's schema says of its tables.
#pragma once

#include <map>
#include <set>
#include <string_view>
#include "core/values/table.h"
#include "dialects/common/dialect.h"
#include "dialects/sqlite/connection.h"

namespace upsert::sqlite {

/// A bit of Table::traits: a constraint may say ON CONFLICT, which would let a write replace or skip rows.
inline constexpr std::uint32_t kDeclaresConflictClause = 1;
/// A bit of Table::traits: this is a view of a table that has a foreign key to itself.
inline constexpr std::uint32_t kShowsSelfReferences = 2;

class SqliteCatalog final : public WritableCatalog {
 public:
  explicit SqliteCatalog(Connection& connection) : connection_(&connection) {}

  std::optional<Table> describe(const std::string& name) override;
  std::vector<std::string> table_names() override;
  std::vector<ListedTable> list_tables() override;
  void expect(const std::vector<std::string>& /*names*/) override {}  // There are no round trips to save.
  Column predict_column(const NewColumn& column) const override;
  void create_table(const std::string& name, std::span<const Column> columns,
                    std::span<const std::string> key) override;
  void add_column(const Table& table, const Column& column) override;
  // A column's declared type sets no limit.
  std::optional<Column> predict_widening(const Column& /*column*/, const ColumnType& /*type*/) const override {
    return std::nullopt;
  }
  void widen_column(const Table& /*table*/, const Column& /*wider*/) override {}

 private:
  Statement query(const std::string& sql, const std::string& argument) const;
  void read_columns(Table& table, bool strict) const;
  /// Sets the columns' collations. Returns each base table that the columns come from, with the columns taken from it.
  std::map<std::string, std::set<std::string>> read_origins(Table& table) const;
  bool shows_all_of(const std::string& origin, const std::set<std::string>& shown) const;
  void read_references_behind(Table& view, const std::string& origin) const;
  void read_indexes(Table& table) const;
  void read_foreign_keys(Table& table) const;
  /// Reads the facts that appear only in the SQL text of the table and of its triggers.
  void read_definitions(Table& table) const;

  Connection* connection_;
};

ColumnType type_of_declaration(std::string_view declaration, bool strict);
std::string_view declaration_of(Type type);

/// Gives `column` the time or UUID format of the library that wrote `create_sql`, if that is Django, Rails or
/// SQLAlchemy. Each library finds only values in its own format, and an empty column has no values to show the format.
void adopt_orm_spelling(Column& column, std::string_view create_sql);

}  // namespace upsert::sqlite
