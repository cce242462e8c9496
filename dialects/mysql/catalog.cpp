#include "dialects/mysql/catalog.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "dialects/mysql/types.h"

namespace upsert::mysql {
namespace {

// Each query starts with a table's database and name, and takes the condition that chooses the tables. The condition is
// one that MariaDB can test before it opens them.
constexpr std::string_view kTablesSql = R"(
  SELECT TABLE_SCHEMA, TABLE_NAME, COALESCE(TABLE_ROWS, 0), ENGINE IS NULL,
         ENGINE IN (SELECT ENGINE FROM information_schema.ENGINES WHERE TRANSACTIONS = 'NO')
  FROM information_schema.TABLES WHERE {})";
constexpr std::string_view kColumnsSql = R"(
  SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, COALESCE(NUMERIC_PRECISION, 0),
         COALESCE(NUMERIC_SCALE, 0), CHARACTER_SET_NAME NOT IN {}, IS_NULLABLE = 'NO', PRIVILEGES LIKE '%select%'
  FROM information_schema.COLUMNS WHERE {} ORDER BY ORDINAL_POSITION)";
constexpr std::string_view kUniqueIndexesSql = R"(
  SELECT TABLE_SCHEMA, TABLE_NAME, INDEX_NAME, COLUMN_NAME
  FROM information_schema.STATISTICS WHERE {} AND NON_UNIQUE = 0 ORDER BY SEQ_IN_INDEX)";

/// A table's database, and its name there.
using Place = std::pair<std::string, std::string>;

/// The names in an id such as `a`.`b`.
std::vector<std::string> names_in_id(std::string_view id) {
  std::vector<std::string> names(1);
  for (id = id.substr(1, id.size() - 2); !id.empty();) {
    const bool divides = id.starts_with("`.`");
    divides ? void(names.emplace_back()) : names.back().push_back(id.front());
    id.remove_prefix(divides ? 3 : 1 + static_cast<int>(id.starts_with("``")));
  }
  return names;
}

/// What `name` may stand for, the likeliest first.
std::vector<Place> places_for(const std::string& name, const std::string& database) {
  if (name.size() > 2 && name.starts_with('`') && name.ends_with('`')) {
    const std::vector<std::string> names = names_in_id(name);
    return {{names.size() > 1 ? names.front() : database, names.back()}};
  }
  std::vector<Place> places{{database, name}};
  if (const std::size_t dot = name.find('.'); dot != std::string::npos)
    places.emplace_back(name.substr(0, dot), name.substr(dot + 1));
  return places;
}

std::string condition_for(const std::vector<std::string>& names, const std::string& database) {
  std::set<std::string> databases;
  std::set<std::string> tables;
  for (const std::string& name : names) {
    for (const auto& [its_database, table] : places_for(name, database)) {
      databases.insert(text_literal(its_database));
      tables.insert(fmt::format("LOWER({})", text_literal(table)));
    }
  }
  return fmt::format("TABLE_SCHEMA IN ({}) AND LOWER(CONVERT(TABLE_NAME USING utf8mb4)) IN ({})",
                     fmt::join(databases, ", "), fmt::join(tables, ", "));
}

std::string id_of(const Place& place) { return backquoted(place.first) + '.' + backquoted(place.second); }

/// An index on an expression, or on a column that this user cannot see, is left out.
void add_unique_index(Table& table, const std::string& name, const std::vector<std::string>& columns) {
  Index index{.equalities = std::vector(columns.size(), Equality::Exact), .unique = true};
  for (const std::string& column : columns) {
    const auto found = std::ranges::find(table.columns, column, &Column::name);
    if (found == table.columns.end()) return;
    index.columns.push_back(static_cast<std::size_t>(found - table.columns.begin()));
  }
  if (name == "PRIMARY") table.primary_key = index.columns;
  table.indexes.push_back(std::move(index));
}

/// `results` are those of the three queries above.
std::map<Place, Table> tables_in(std::span<const TextRows, 3> results, const std::string& database) {
  std::map<Place, Table> tables;
  for (const auto& row : results[0]) {
    const Place place{row[0], row[1]};
    tables[place] = {.id = id_of(place),
                     .name = equal_ignoring_ascii_case(row[0], database) ? row[1] : row[0] + '.' + row[1],
                     .hides_defaults = row[3] == "1",
                     .lacks_snapshots = row[4] == "1",
                     .estimated_rows = std::stoull(row[2])};
  }
  for (const auto& row : results[1]) {
    const auto table = tables.find({row[0], row[1]});
    if (table == tables.end()) continue;
    Column& column = table->second.columns.emplace_back(
        column_of({row[2], row[3], row[4], std::stoi(row[5]), std::stoi(row[6]), row[7] == "1"}));
    column.not_null = row[8] == "1";
    column.readable = row[9] == "1";
  }
  std::map<std::pair<Place, std::string>, std::vector<std::string>> indexes;
  for (const auto& row : results[2]) indexes[{{row[0], row[1]}, row[2]}].push_back(row[3]);
  for (const auto& [index, columns] : indexes) {
    if (tables.contains(index.first)) add_unique_index(tables.at(index.first), index.second, columns);
  }
  return tables;
}

std::optional<Table> best_match(const std::map<Place, Table>& tables, const std::vector<Place>& places) {
  for (const Place& place : places) {
    if (tables.contains(place)) return tables.at(place);
  }
  for (const Place& place : places) {
    for (const auto& [own, table] : tables) {
      if (equal_ignoring_ascii_case(id_of(own), id_of(place))) return table;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Table> MysqlCatalog::describe(const std::string& name) {
  if (!described_.contains(name)) load({}, {name});
  return described_.at(name);
}

std::vector<std::string> MysqlCatalog::table_names() {
  const std::vector<TextRows> results = connection_->execute(
      {"SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() ORDER BY 1"});
  std::vector<std::string> names;
  for (const auto& row : results.front()) names.push_back(row[0]);
  return names;
}

std::vector<ListedTable> MysqlCatalog::list_tables() {
  const std::vector<TextRows> results = connection_->execute(
      {"SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() "
       "AND TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED') ORDER BY 2"});
  std::vector<ListedTable> tables;
  for (const auto& row : results.front()) tables.push_back({.id = id_of({row[0], row[1]}), .name = row[1]});
  return tables;
}

void MysqlCatalog::refresh_after(std::vector<std::string> statements) {
  std::vector<std::string> names;
  names.reserve(described_.size());
  for (const auto& [name, table] : described_) names.push_back(name);
  load(std::move(statements), names);
}

void MysqlCatalog::load(std::vector<std::string> statements, const std::vector<std::string>& names) {
  if (names.empty()) {
    if (!statements.empty()) connection_->execute(statements);
    return;
  }
  const std::string condition = condition_for(names, database_);
  statements.insert(statements.end(),
                    {fmt::format(kTablesSql, condition), fmt::format(kColumnsSql, kWholeCharsets, condition),
                     fmt::format(kUniqueIndexesSql, condition)});
  const std::vector<TextRows> results = connection_->execute(statements);
  const std::map<Place, Table> tables = tables_in(std::span(results).last<3>(), database_);
  for (const std::string& name : names) described_[name] = best_match(tables, places_for(name, database_));
}

}  // namespace upsert::mysql
