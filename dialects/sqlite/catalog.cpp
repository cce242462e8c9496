#include "dialects/sqlite/catalog.h"

#include <fmt/format.h>

#include <algorithm>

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

Reference::OnDelete on_delete_of(std::string_view action) {
  if (action == "CASCADE") return Reference::OnDelete::Delete;
  return action.starts_with("SET") ? Reference::OnDelete::Alter : Reference::OnDelete::Refuse;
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

/// A foreign key may spell the name of a column that it refers to in another case.
std::string own_spelling(const Table& table, const std::string& name) {
  const auto found = std::ranges::find_if(
      table.columns, [&](const Column& column) { return equal_ignoring_ascii_case(column.name, name); });
  return found == table.columns.end() ? name : found->name;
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
  statement.bind(Value::text(argument));
  return statement;
}

std::vector<std::string> SqliteCatalog::table_names() {
  Statement found =
      query("SELECT name FROM pragma_table_list WHERE schema = 'main' AND name NOT GLOB ?1 ORDER BY 1", "sqlite_*");
  std::vector<std::string> names;
  while (found.step()) names.emplace_back(found.text(0));
  return names;
}

std::optional<Table> SqliteCatalog::describe(const std::string& name) {
  Statement found = query(
      "SELECT name, type, wr, strict FROM pragma_table_list WHERE schema = 'main' "
      "AND ?1 COLLATE NOCASE IN (name, 'main.' || name, printf('main.\"%w\"', name)) ORDER BY length(name) DESC",
      name);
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
  Statement children = query(
      "SELECT s.name, max(f.on_delete NOT IN ('NO ACTION', 'RESTRICT')) "
      "FROM sqlite_schema s, pragma_foreign_key_list(s.name) f "
      "WHERE s.type = 'table' AND f.\"table\" = ?1 COLLATE NOCASE GROUP BY s.name",
      origin);
  while (children.step()) {
    const std::string child = children.text(0);
    if (children.integer(1) != 0) view.cascades.push_back({id_of(child), child});
    if (id_of(child) == id_of(origin)) view.traits |= kShowsSelfReferences;
  }
}

void SqliteCatalog::read_indexes(Table& table) const {
  bool primary_key_has_index = false;
  Statement indexes = query(
      "SELECT name, \"unique\", partial, origin, (SELECT sql FROM sqlite_schema s WHERE s.name = i.name) "
      "FROM pragma_index_list(?1) i",
      table.name);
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
                   partial_index_of(std::move(index), condition_of(indexes.text(4)))) {
      table.partial_indexes.push_back(*std::move(partial));
    }
  }
  if (table.primary_key.size() == 1 && !primary_key_has_index) {  // The primary key is the rowid itself.
    Column& id = table.columns[table.primary_key.front()];
    id.is_id = id.has_default = id.not_null = true;
    table.indexes.push_back({{table.primary_key.front()}, {Equality::Exact}, true});
    ++table.unique_constraints;
  }
}

void SqliteCatalog::read_foreign_keys(Table& table) const {
  for (Statement parents = query("SELECT DISTINCT \"table\" FROM pragma_foreign_key_list(?1)", table.name);
       parents.step();) {
    table.parents.push_back(id_of(parents.text(0)));
  }
  for (Statement keys = query(R"(SELECT "from", "table", "to" FROM pragma_foreign_key_list(?1))", table.name);
       keys.step();) {
    table.parent_columns.push_back({keys.text(0), id_of(keys.text(1)), keys.text(2)});
  }
  Statement references = query(
      "SELECT s.name, f.seq, f.\"from\", f.\"to\", f.on_delete, "
      "f.on_update NOT IN ('NO ACTION', 'RESTRICT') FROM sqlite_schema s, pragma_foreign_key_list(s.name) f "
      "WHERE s.type = 'table' AND f.\"table\" = ?1 COLLATE NOCASE ORDER BY s.name, f.id, f.seq",
      table.name);
  while (references.step()) {
    const std::string child = references.text(0);
    const auto part = static_cast<std::size_t>(references.integer(1));
    const Reference::OnDelete on_delete = on_delete_of(references.text(4));
    const bool passes_deletes_on = on_delete != Reference::OnDelete::Refuse;
    const bool is_own = id_of(child) == table.id;
    if (is_own && (passes_deletes_on || references.integer(5) != 0)) table.plain = false;
    const bool is_sound = !references.value(3).is_null() || part < table.primary_key.size();
    if (!is_sound || (!is_own && !passes_deletes_on)) continue;
    std::vector<Reference>& found = is_own ? table.self_references : table.cascades;
    if (part == 0) found.push_back({.table_id = id_of(child), .table_name = child, .on_delete = on_delete});
    found.back().columns.push_back(references.text(2));
    found.back().referenced_columns.push_back(references.value(3).is_null()
                                                  ? table.columns[table.primary_key[part]].name
                                                  : own_spelling(table, references.text(3)));
  }
}

void SqliteCatalog::read_definitions(Table& table) const {
  // SQL comments may stand between the words of ON CONFLICT REPLACE and the like, so the pattern errs towards matching.
  Statement entries = query(
      "SELECT type, EXISTS (SELECT 1 FROM (VALUES ('rollback'), ('fail'), ('ignore'), ('replace')) "
      "WHERE lower(sql) GLOB '*[^a-z0-9_]on[^a-z0-9_]*conflict[^a-z0-9_]*' || column1 || '[^a-z0-9_]*'), sql "
      "FROM sqlite_schema WHERE tbl_name = ?1 COLLATE NOCASE",
      table.name);
  while (entries.step()) {
    if (entries.text(0) == "trigger") {
      table.plain = false;
      const std::string sql = ascii_lower(entries.text(2));
      const std::size_t event = sql.find("update");
      note_trigger(table, sql, event != std::string::npos && sql.find("update", event + 1) != std::string::npos);
    }
    if (entries.text(0) != "table") continue;
    if (entries.integer(1) != 0) table.traits |= kDeclaresConflictClause;
    for (Column& column : table.columns) adopt_orm_spelling(column, entries.value(2).bytes);
  }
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
