#include "dialects/sqlite/orphans.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "dialects/common/sql.h"
#include "dialects/sqlite/catalog.h"
#include "dialects/sqlite/foreign_keys.h"

namespace upsert::sqlite {
namespace {

using Names = std::vector<std::string>;

/// Makes the temporary table `notes`, unless it exists, with the types of `columns` in `table`.
void create_notes(Connection& connection, const std::string& notes, const std::string& table, const Names& columns) {
  connection.execute(fmt::format("CREATE TEMP TABLE IF NOT EXISTS {} AS SELECT {} FROM main.{} LIMIT 0",
                                 quote_name(notes), qualified_names(columns, ""), quote_name(table)));
}

struct Note {
  std::string_view why;
  std::string event;
  std::string condition;
  std::string values;
};

void keep_note(Connection& connection, const std::string& notes, const std::string& table, const Note& note) {
  connection.execute(fmt::format(
      "CREATE TEMP TRIGGER IF NOT EXISTS {} AFTER {} ON main.{} WHEN {} BEGIN INSERT INTO {} VALUES ({}); END",
      quote_name(fmt::format("{}, {}", notes, note.why)), note.event, quote_name(table), note.condition,
      quote_name(notes), note.values));
}

std::string update_of(const Names& columns) { return "UPDATE OF " + qualified_names(columns, ""); }

std::string changes(const Names& columns) {
  return fmt::format("({}) IS NOT ({})", qualified_names(columns, "new."), qualified_names(columns, "old."));
}

/// `noted` is what the table `notes` calls the key's columns. One look-up clears a suspect whose parent now exists.
/// Only the remaining suspects are searched for among the children.
std::string find_orphan_sql(const ForeignKey& key, const std::string& notes, const Names& noted) {
  return fmt::format(
      "WITH s({0}) AS (SELECT {1} FROM temp.{2}), missing AS MATERIALIZED (SELECT * FROM s WHERE {3}) "
      "SELECT 1 FROM (SELECT 1 FROM missing LIMIT 1) CROSS JOIN main.{4} c WHERE ({5}) IN missing AND {6} LIMIT 1",
      qualified_names(key.columns, ""), qualified_names(noted, ""), quote_name(notes), is_orphan(key, "s"),
      quote_name(key.child), qualified_names(key.columns, "c."), is_orphan(key, "c"));
}

/// Does nothing more once `work` finds a foreign key malformed, or in need of an application's own function or
/// collation. SQLite refuses every write that involves such a key.
void unless_malformed(const std::function<void()>& work) {
  try {
    work();
  } catch (const Failure& failure) {
    if (failure.kind() != ErrorKind::Setup) throw;
  }
}

}  // namespace

void OrphanWatch::watch(const Table& table) {
  // SQLite goes through all temporary triggers for each statement, so a job's other tables should not need any. Ending
  // the deferral clears the count, and so must wait until that is zero.
  const bool must_defer =
      table.refers_to_itself() || (table.traits & kShowsSelfReferences) != 0 || (defers_all_ && counts_violations());
  if (must_defer || defers_all_) connection_->execute(fmt::format("PRAGMA defer_foreign_keys = {}", must_defer));
  defers_all_ = must_defer;
  const std::vector<ForeignKey> keys = keys_within_reach(*connection_, table);
  // Even when not deferred, SQLite's count spans a statement, which may insert both an orphan and an old orphan's
  // parent.
  const bool is_child_and_parent = !table.parents.empty() && std::ranges::any_of(keys, [&](const ForeignKey& key) {
    return equal_ignoring_ascii_case(key.parent, table.name);
  });
  const Schema& schema = connection_->schema();
  for (const ForeignKey& key : keys) {
    const bool all_writes = defers_all_ || is_child_and_parent || key.may_be_deferred;
    // One update may fix one foreign key of a row and break another.
    const bool has_siblings = schema[key.child].own_keys.size() > 1;
    const bool may_write_child = key.child == table.name || key.passes_updates_on || !writes_stay_in(table);
    unless_malformed([&] {
      if (may_write_child && (all_writes || has_siblings)) watch_child(key, all_writes);
      if (all_writes) watch_parent(key);
    });
  }
}

void OrphanWatch::watch_child(const ForeignKey& key, bool inserts_too) {
  const auto watched = dangling_.find(key.name);
  if (watched != dangling_.end() && (watched->second.inserts_too || !inserts_too)) return;

  create_notes(*connection_, key.name, key.child, key.columns);
  const std::string notes = "temp." + quote_name(key.name);
  Dangling dangling{inserts_too,
                    {*connection_, find_orphan_sql(key, key.name, key.columns)},
                    {*connection_, fmt::format("SELECT 1 FROM {} s WHERE {}", notes, is_orphan(key, "s"))},
                    {*connection_, "DELETE FROM " + notes},
                    describe_foreign_key(key)};
  const std::string dangles = is_orphan(key, "new");
  const std::string wanted = qualified_names(key.columns, "new.");
  keep_note(*connection_, key.name, key.child,
            {"changed", update_of(key.columns), changes(key.columns) + " AND " + dangles, wanted});
  if (inserts_too) keep_note(*connection_, key.name, key.child, {"added", "INSERT", dangles, wanted});
  dangling_.insert_or_assign(key.name, std::move(dangling));
}

void OrphanWatch::watch_parent(const ForeignKey& key) {
  if (std::ranges::count(key.referenced, "") > 0) return;
  const std::string name = fmt::format("upsert: lost from {} ({})", key.parent, qualified_names(key.referenced, ""));
  auto watched = lost_.find(name);
  if (watched == lost_.end()) {
    create_notes(*connection_, name, key.parent, key.referenced);
    const std::string values = qualified_names(key.referenced, "old.");
    keep_note(*connection_, name, key.parent, {"deleted", "DELETE", "1", values});
    keep_note(*connection_, name, key.parent, {"changed", update_of(key.referenced), changes(key.referenced), values});
    const std::string notes = "temp." + quote_name(name);
    Lost lost{{}, {*connection_, "SELECT 1 FROM " + notes}, {*connection_, "DELETE FROM " + notes}};
    watched = lost_.emplace(name, std::move(lost)).first;
  }
  watched->second.keys.try_emplace(key.name, key);
}

void OrphanWatch::forget_undone() {
  const auto is_gone = [this](const auto& entry) {
    return sqlite3_table_column_metadata(connection_->handle(), "temp", entry.first.c_str(), nullptr, nullptr, nullptr,
                                         nullptr, nullptr, nullptr) == SQLITE_ERROR;
  };
  std::erase_if(dangling_, is_gone);
  std::erase_if(lost_, is_gone);
}

std::string OrphanWatch::describe_orphans() {
  for (auto& [name, dangling] : dangling_) {
    if (dangling.find_orphan.finds_row()) return dangling.description;
  }
  for (auto& [name, lost] : lost_) {
    if (!lost.find_any.finds_row()) continue;
    for (const auto& each : lost.keys) {
      const ForeignKey& key = each.second;
      const std::string sql = find_orphan_sql(key, name, key.referenced);
      std::optional<Statement> search;
      unless_malformed([&] { search.emplace(*connection_, sql); });
      if (search && search->finds_row()) return describe_foreign_key(key);
    }
  }
  return {};
}

// Searching the children may read their whole table, so it is the last resort.
std::string OrphanWatch::describe_broken_key() {
  for (auto& [name, dangling] : dangling_) {
    if (dangling.find_missing_parent.finds_row()) return dangling.description;
  }
  return describe_orphans();
}

bool OrphanWatch::counts_violations() const {
  int is_unresolved = 0;
  int most = 0;
  sqlite3_db_status(connection_->handle(), SQLITE_DBSTATUS_DEFERRED_FKS, &is_unresolved, &most, 0);
  return is_unresolved != 0;
}

bool OrphanWatch::finds_new_orphans() {
  if (counts_violations() || !describe_orphans().empty()) return true;
  for (auto& [name, dangling] : dangling_) dangling.forget.run();
  for (auto& [name, lost] : lost_) lost.forget.run();
  return false;
}

}  // namespace upsert::sqlite
