#include "dialects/sqlite/catalog.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>

#include "core/base/text.h"
#include "dialects/common/sql.h"
#include "dialects/common/sql_words.h"

namespace upsert::sqlite {
namespace {

Equality equality_of_collation(std::string_view collation) {
  if (equal_ignoring_ascii_case(collation, "binary")) return Equality::Exact;
  if (equal_ignoring_ascii_case(collation, "nocase")) return Equality::IgnoringAsciiCase;
  return equal_ignoring_ascii_case(collation, "rtrim") ? Equality::IgnoringTrailingSpaces : Equality::Unknown;
}

/// SQLite's names are case-insensitive, so the id uses lower case.
std::string id_of(std::string_view name) { return "main." + quote_name(ascii_lower(name)); }

std::string without_schema(const std::string& name) {
  constexpr std::string_view kSchema = "main.";
  return ascii_lower(name).starts_with(kSchema) ? name.substr(kSchema.size()) : name;
}

/// What follows the WHERE in a partial index's definition.
std::string condition_of(const std::string& definition) {
  constexpr std::string_view kWhere = "where";
  const std::size_t start = ascii_lower(definition).find(kWhere, definition.find(')'));
  return start == std::string::npos ? "" : definition.substr(start + kWhere.size());
}

/// The table that `name` stands for, which may also start with the schema or be an id.
std::string own_name(const Schema& schema, const std::string& name) {
  if (!schema[name].name.empty()) return name;
  const std::string bare = without_schema(name);
  const bool is_id = bare != name && bare.size() >= 2 && bare.front() == '"' && bare.back() == '"';
  return is_id && schema[bare].name.empty() ? boost::replace_all_copy(bare.substr(1, bare.size() - 2), "\"\"", "\"")
                                            : bare;
}

/// SQL comments may stand between the words of ON CONFLICT REPLACE and the like, so this errs towards finding one.
bool may_declare_conflict_clause(const std::string& sql) {
  const std::string lower = ascii_lower(sql);
  return std::ranges::any_of(std::array{"rollback", "fail", "ignore", "replace"}, [&](const char* policy) {
    const std::string pattern = fmt::format("*[^a-z0-9_]on[^a-z0-9_]*conflict[^a-z0-9_]*{}[^a-z0-9_]*", policy);
    return sqlite3_strglob(pattern.c_str(), lower.c_str()) == 0;
  });
}

/// A user's column may have taken any of the rowid's names.
std::vector<std::string> free_rowid_name(const Table& table) {
  for (const char* name : {"rowid", "_rowid_", "oid"}) {
    const auto takes_name = [&](const Column& column) { return equal_ignoring_ascii_case(column.name, name); };
    if (std::ranges::none_of(table.columns, takes_name)) return {name};
  }
  return {};
}

}  // namespace

Statement SqliteCatalog::query(const std::string& sql, const std::string& argument) const {
  Statement statement(*connection_, sql);
  statement.bind_copy(argument);
  return statement;
}

std::vector<std::string> SqliteCatalog::table_names() {
  Statement found =
      query("SELECT name FROM pragma_table_list WHERE schema = 'main' AND name NOT GLOB ?1 ORDER BY 1", "sqlite_*");
  std::vector<std::string> names;
  while (found.step()) names.emplace_back(found.text(0));
  return names;
}

std::vector<ListedTable> SqliteCatalog::list_tables() {
  Statement found = query(
      "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'virtual') AND name NOT GLOB ?1 "
      "ORDER BY 1",
      "sqlite_*");
  std::vector<ListedTable> tables;
  while (found.step()) tables.push_back({.id = id_of(found.text(0)), .name = found.text(0)});
  return tables;
}

std::optional<Table> SqliteCatalog::describe(const std::string& name) {
  Statement found = query("SELECT name, type, wr, strict FROM pragma_table_list(?1) WHERE schema = 'main'",
                          own_name(connection_->schema(), name));
  if (!found.step()) return std::nullopt;
  const std::string kind = found.text(1);
  Table table{.id = id_of(found.text(0)), .name = found.text(0), .schema = "main", .plain = kind == "table"};
  read_columns(table, found.integer(3) != 0);
  const auto origins = read_origins(table);
  if (kind == "view") {
    table.hides_defaults = true;
    table.hides_columns = origins.empty();
    for (const auto& [origin, shown] : origins) {
      read_references_behind(table, origin);
      table.hides_columns |= !shows_all_of(origin, shown);
    }
  }
  read_indexes(table);
  read_foreign_keys(table);
  read_definitions(table);
  if (kind != "view" && found.integer(2) == 0) table.address = free_rowid_name(table);
  return table;
}

void SqliteCatalog::read_columns(Table& table, bool strict) const {
  Statement rows = query(
      "SELECT name, type, \"notnull\", upper(coalesce(dflt_value, 'NULL')) <> 'NULL', hidden, pk "
      "FROM pragma_table_xinfo(?1) WHERE hidden <> 1",
      table.name);
  while (rows.step()) {
    if (const auto place = static_cast<std::size_t>(rows.integer(5)); place > 0) {
      table.primary_key.resize(std::max(table.primary_key.size(), place));
      table.primary_key[place - 1] = table.columns.size();
    }
    table.columns.push_back({.name = rows.text(0),
                             .type = type_of_declaration(rows.text(1), strict),
                             .declared = rows.text(1),
                             .not_null = rows.integer(2) != 0,
                             .has_default = rows.integer(3) != 0,
                             .generated = rows.integer(4) != 0});
  }
}

// A prepared statement knows where each column comes from, even through a view.
std::map<std::string, std::set<std::string>> SqliteCatalog::read_origins(Table& table) const {
  std::map<std::string, std::set<std::string>> tables;
  const Statement all(*connection_, "SELECT * FROM " + table.id);
  for (int i = 0; Column & column : table.columns) {
    const char* origin_table = sqlite3_column_table_name(all.handle(), i);
    const char* origin = sqlite3_column_origin_name(all.handle(), i++);
    const char* collation = nullptr;
    if (origin != nullptr && sqlite3_table_column_metadata(connection_->handle(), "main", origin_table, origin, nullptr,
                                                           &collation, nullptr, nullptr, nullptr) == SQLITE_OK) {
      column.equality = equality_of_collation(collation);
      if (column.equality == Equality::Unknown) column.odd_collation = collation;
      tables[origin_table].insert(origin);
    }
  }
  return tables;
}

bool SqliteCatalog::shows_all_of(const std::string& origin, const std::set<std::string>& shown) const {
  for (Statement columns = query("SELECT name FROM pragma_table_info(?1)", origin); columns.step();) {
    if (!shown.contains(columns.text(0))) return false;
  }
  return true;
}

void SqliteCatalog::read_references_behind(Table& view, const std::string& origin) const {
  for (const ForeignKey* key : connection_->schema()[origin].referring_keys) {
    const std::string child = id_of(key->child);
    const bool is_listed = !view.cascades.empty() && view.cascades.back().table_id == child;
    if (key->on_delete != Reference::OnDelete::Refuse && !is_listed) view.cascades.push_back({child, key->child});
    if (child == id_of(origin)) view.traits |= kShowsSelfReferences;
  }
}

void SqliteCatalog::read_indexes(Table& table) const {
  bool primary_key_has_index = false;
  Statement indexes = query(R"(SELECT name, "unique", partial, origin FROM pragma_index_list(?1))", table.name);
  while (indexes.step()) {
    Index index{.unique = indexes.integer(1) != 0};
    table.unique_constraints += index.unique ? 1 : 0;
    primary_key_has_index |= indexes.text(3) == "pk";

    const std::string name = indexes.text(0);
    for (Statement parts = query("SELECT cid, coll FROM pragma_index_xinfo(?1) WHERE key", name); parts.step();) {
      if (parts.integer(0) < 0) {
        index.unique = false;
        break;
      }
      index.columns.push_back(static_cast<std::size_t>(parts.integer(0)));
      index.equalities.push_back(equality_of_collation(parts.text(1)));
    }
    if (indexes.integer(2) == 0) {
      table.indexes.push_back(std::move(index));
    } else if (std::optional<PartialIndex> partial =
                   partial_index_of(std::move(index), condition_of(connection_->schema()[name].sql))) {
      table.partial_indexes.push_back(*std::move(partial));
    }
  }
  if (table.primary_key.size() == 1 && !primary_key_has_index) {  // The primary key is the rowid itself.
    Column& id = table.columns[table.primary_key.front()];
    id.is_id = id.has_default = id.not_null = true;
    int autoincrements = 0;
    sqlite3_table_column_metadata(connection_->handle(), "main", table.name.c_str(), id.name.c_str(), nullptr, nullptr,
                                  nullptr, nullptr, &autoincrements);
    id.reuses_ids = autoincrements == 0;
    table.indexes.push_back({{table.primary_key.front()}, {Equality::Exact}, true});
    ++table.unique_constraints;
  }
}

void SqliteCatalog::read_foreign_keys(Table& table) const {
  const Schema::Entry& entry = connection_->schema()[table.name];
  for (const ForeignKey* key : entry.own_keys) {
    const std::string parent = id_of(key->parent);
    if (std::ranges::count(table.parents, parent) == 0) table.parents.push_back(parent);
    for (std::size_t i = 0; i < key->columns.size(); ++i)
      table.parent_columns.push_back({key->columns[i], parent, key->referenced[i]});
  }
  for (const ForeignKey* key : entry.referring_keys) {
    const bool passes_deletes_on = key->on_delete != Reference::OnDelete::Refuse;
    const bool is_own = id_of(key->child) == table.id;
    if (is_own && (passes_deletes_on || key->passes_updates_on)) table.plain = false;
    if (std::ranges::count(key->referenced, "") > 0 || (!is_own && !passes_deletes_on)) continue;
    (is_own ? table.self_references : table.cascades)
        .push_back({id_of(key->child), key->child, key->columns, key->referenced, key->on_delete});
  }
}

void SqliteCatalog::read_definitions(Table& table) const {
  const Schema::Entry& entry = connection_->schema()[table.name];
  for (const std::string& trigger : entry.triggers) {
    table.plain = false;
    const std::string sql = ascii_lower(trigger);
    const std::size_t event = sql.find("update");
    note_trigger(table, sql, event != std::string::npos && sql.find("update", event + 1) != std::string::npos);
  }
  if (!entry.is_table) return;
  if (may_declare_conflict_clause(entry.sql)) table.traits |= kDeclaresConflictClause;
  for (Column& column : table.columns) adopt_orm_spelling(column, entry.sql);
}

Column SqliteCatalog::predict_column(const NewColumn& column) const {
  // Nothing in SQLite but text holds a decimal of more than 15 digits.
  const bool too_wide = column.type.type == Type::Decimal && column.type.precision > 15;
  const std::string declared(declaration_of(too_wide ? Type::Text : column.type.type));
  return {.name = column.name, .type = type_of_declaration(declared, false), .declared = declared};
}

void SqliteCatalog::create_table(const std::string& name, std::span<const Column> columns,
                                 std::span<const std::string> key) {
  connection_->execute(create_table_sql(quote_name(without_schema(name)), columns, key));
}

void SqliteCatalog::add_column(const Table& table, const Column& column) {
  connection_->execute(add_column_sql(table, column));
}

}  // namespace upsert::sqlite
