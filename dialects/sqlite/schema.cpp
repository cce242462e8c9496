#include "dialects/sqlite/schema.h"

#include "core/base/text.h"
#include "dialects/sqlite/connection.h"

namespace upsert::sqlite {
namespace {

// No pragma tells which keys are deferred, so this errs towards finding them. Only a stored table can be a parent, and
// asking for the columns of anything else may fail.
constexpr const char* kForeignKeys = R"(
  SELECT f.seq, printf('upsert: key %d of %s', f.id, s.name), s.name, f."table", s.sql LIKE '%deferred%', f.on_delete,
         f.on_update NOT IN ('NO ACTION', 'RESTRICT'), f."from",
         iif(f."table" COLLATE NOCASE IN (SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0),
             (SELECT c.name FROM pragma_table_xinfo(f."table") c
              WHERE iif(f."to" IS NULL, c.pk = f.seq + 1, c.name = f."to" COLLATE NOCASE)), NULL)
  FROM sqlite_schema s, pragma_foreign_key_list(s.name) f
  WHERE s.type = 'table' AND s.sql LIKE '%references%' ORDER BY s.name, f.id, f.seq)";

Reference::OnDelete on_delete_of(std::string_view action) {
  if (action == "CASCADE") return Reference::OnDelete::Delete;
  return action.starts_with("SET") ? Reference::OnDelete::Alter : Reference::OnDelete::Refuse;
}

}  // namespace

std::int64_t Schema::version_of(Connection& connection) {
  Statement version(connection, "PRAGMA schema_version");
  version.step();
  return version.integer(0);
}

// The version comes first, so that a change while the rest is read makes this copy stale.
Schema::Schema(Connection& connection) : version_(version_of(connection)) {
  for (Statement rows(connection, "SELECT type, name, tbl_name, sql, rootpage FROM sqlite_schema"); rows.step();) {
    if (rows.text(0) == "trigger") {
      entries_[ascii_lower(rows.text(2))].triggers.push_back(rows.text(3));
      continue;
    }
    Entry& entry = entries_[ascii_lower(rows.text(1))];
    entry.name = rows.text(1);
    entry.sql = rows.text(3);
    entry.is_table = rows.text(0) == "table";
    entry.stores_rows = entry.is_table && rows.integer(4) > 0;
  }
  read_foreign_keys(connection);
}

void Schema::read_foreign_keys(Connection& connection) {
  for (Statement rows(connection, kForeignKeys); rows.step();) {
    if (rows.integer(0) == 0) {
      keys_.push_back({.name = rows.text(1),
                       .child = rows.text(2),
                       .parent = rows.text(3),
                       .may_be_deferred = rows.integer(4) != 0,
                       .on_delete = on_delete_of(rows.text(5)),
                       .passes_updates_on = rows.integer(6) != 0});
    }
    keys_.back().columns.push_back(rows.text(7));
    keys_.back().referenced.push_back(rows.text(8));
  }
  for (const ForeignKey& key : keys_) {
    entries_[ascii_lower(key.child)].own_keys.push_back(&key);
    entries_[ascii_lower(key.parent)].referring_keys.push_back(&key);
  }
}

const Schema::Entry& Schema::operator[](std::string_view name) const {
  static const Entry none;
  const auto found = entries_.find(ascii_lower(name));
  return found == entries_.end() ? none : found->second;
}

}  // namespace upsert::sqlite
