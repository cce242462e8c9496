#include "dialects/sqlite/foreign_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "dialects/common/sql.h"

namespace upsert::sqlite {

bool writes_stay_in(const Table& table) { return table.plain && table.cascades.empty(); }

std::vector<ForeignKey> keys_within_reach(Connection& connection, const Table& table) {
  const Schema& schema = connection.schema();
  std::vector<ForeignKey> keys;
  if (writes_stay_in(table)) {
    for (const ForeignKey* key : schema[table.name].own_keys) keys.push_back(*key);
    for (const ForeignKey* key : schema[table.name].referring_keys) {
      if (key->child != table.name) keys.push_back(*key);
    }
  } else {
    keys = schema.foreign_keys();
  }
  std::erase_if(keys, [&](const ForeignKey& key) { return !schema[key.parent].stores_rows; });
  return keys;
}

bool is_referred_to(Connection& connection, const Table& table, const Column& column) {
  const auto follows_it = [&](const std::string& name) {
    return std::ranges::any_of(table.columns, [&](const Column& each) {
      return each.name == name && (each.generated || each.name == column.name);
    });
  };
  return std::ranges::any_of(keys_within_reach(connection, table), [&](const ForeignKey& key) {
    return equal_ignoring_ascii_case(key.parent, table.name) && std::ranges::any_of(key.referenced, follows_it);
  });
}

std::string qualified_names(const std::vector<std::string>& columns, std::string_view qualifier) {
  return join_pieces(columns.size(), ", ",
                     [&](std::size_t i) { return fmt::format("{}{}", qualifier, quote_name(columns[i])); });
}

// The unary plus makes the parent column's affinity apply.
std::string is_orphan(const ForeignKey& key, std::string_view row) {
  const auto is_given = [&](std::size_t i) { return fmt::format("{}.{} NOTNULL", row, quote_name(key.columns[i])); };
  const auto matches = [&](std::size_t i) {
    return fmt::format("p.{} = +{}.{}", quote_name(key.referenced[i]), row, quote_name(key.columns[i]));
  };
  return fmt::format("{} AND NOT EXISTS (SELECT 1 FROM main.{} p WHERE {})",
                     join_pieces(key.columns.size(), " AND ", is_given), quote_name(key.parent),
                     join_pieces(key.columns.size(), " AND ", matches));
}

std::string describe_foreign_key(const ForeignKey& key) {
  return fmt::format("{} ({}) refers to {} ({})", quote_name(key.child), qualified_names(key.columns, ""),
                     quote_name(key.parent), qualified_names(key.referenced, ""));
}

std::string missing_parent_sql(const ForeignKey& key) {
  const std::string row =
      join_pieces(key.columns.size(), ", ", [&](std::size_t i) { return "? AS " + quote_name(key.columns[i]); });
  return fmt::format("SELECT 1 FROM (SELECT {}) r WHERE {}", row, is_orphan(key, "r"));
}

std::string describe_missing_parent(const ForeignKey& key) {
  return describe_foreign_key(key) + ", which has no such row";
}

BrokenKeyFinder::BrokenKeyFinder(Connection& connection, const ScanSpec& spec, const Locator& locator)
    : spec_(&spec), locator_(&locator) {
  for (const ForeignKey& key : keys_within_reach(connection, spec.table)) {
    if (std::ranges::count(key.referenced, "") > 0) continue;
    if (equal_ignoring_ascii_case(key.child, spec.table.name)) add_parent_search(connection, key);
    if (equal_ignoring_ascii_case(key.parent, spec.table.name)) add_child_search(connection, key);
  }
}

void BrokenKeyFinder::add_parent_search(Connection& connection, const ForeignKey& key) {
  std::vector<std::size_t> columns;
  for (const std::string& name : key.columns) {
    const std::optional<std::size_t> column = spec_->find_column(name);
    if (!column) return;
    columns.push_back(*column);
  }
  parent_searches_.push_back({describe_missing_parent(key), std::move(columns), {connection, missing_parent_sql(key)}});
}

void BrokenKeyFinder::add_child_search(Connection& connection, const ForeignKey& key) {
  const auto cascades = [&](const Reference& each) {
    return each.table_name == key.child && each.columns == key.columns;
  };
  if (std::ranges::any_of(spec_->table.cascades, cascades)) return;
  const std::string sql = fmt::format("SELECT 1 FROM main.{} c WHERE ({}) IN (SELECT {} FROM {} WHERE {})",
                                      quote_name(key.child), qualified_names(key.columns, "c."),
                                      qualified_names(key.referenced, ""), spec_->table.id, locator_->condition());
  child_searches_.push_back({describe_foreign_key(key) + ", and has rows that need this one", {}, {connection, sql}});
}

std::string BrokenKeyFinder::find_missing_parent(std::string_view cells) {
  std::vector<Value> values;
  decode_cells(cells, values);
  for (Search& search : parent_searches_) {
    for (const std::size_t column : search.columns) {
      search.statement.bind(values[column].has_content() ? values[column] : Value::null());
    }
    if (search.statement.finds_row()) return search.description;
  }
  return {};
}

std::string BrokenKeyFinder::find_children(const Row& change) {
  for (Search& search : child_searches_) {
    locator_->bind(search.statement, change);
    if (search.statement.finds_row()) return search.description;
  }
  return {};
}

}  // namespace upsert::sqlite
