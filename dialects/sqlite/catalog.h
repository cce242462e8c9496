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
/// Another: it is a view of a table that refers to itself.
inline constexpr std::uint32_t kShowsSelfReferences = 2;

class SqliteCatalog final : public Catalog {
 public:
  explicit SqliteCatalog(Connection& connection) : connection_(&connection) {}

  std::optional<Table> describe(const std::string& name) override;
  Column predict_column(const NewColumn& column) const override;
  void create_table(const std::string& name, std::span<const Column> columns,
                    std::span<const std::string> key) override;
  void add_column(const Table& table, const Column& column) override;

 private:
  Statement query(const std::string& sql, const std::string& argument) const;
  void read_columns(Table& table, bool strict) const;
  /// Sets the columns' collations, and returns the tables that they come from, each with those of its columns.
  std::map<std::string, std::set<std::string>> read_origins(Table& table) const;
  bool shows_all_of(const std::string& origin, const std::set<std::string>& shown) const;
  void read_references_behind(Table& view, const std::string& origin) const;
  void read_indexes(Table& table) const;
  void read_foreign_keys(Table& table) const;
  /// What only the SQL of the table and of its triggers tells.
  void read_definitions(Table& table) const;

  Connection* connection_;
};

ColumnType type_of_declaration(std::string_view declaration, bool strict);
std::string_view declaration_of(Type type);

/// Gives `column` the spelling of the library that wrote its table's `create_sql`, if that is Django, Rails or
/// SQLAlchemy. Each finds only the times that are spelt its own way, and an empty column cannot show which that is.
void adopt_makers_spelling(Column& column, std::string_view create_sql);

}  // namespace upsert::sqlite
