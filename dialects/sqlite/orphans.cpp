#include "dialects/sqlite/orphans.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "dialects/common/sql.h"
#include "dialects/sqlite/catalog.h"
#include "dialects/sqlite/foreign_keys.h"

namespace upsert::sqlite {
namespace {

using Names = std::vector<std::string>;

/// A column of the suspects: whether a child was written with this reference, rather than a parent taken away.
constexpr std::string_view kIsWanted = R"("upsert: is wanted")";

void note_suspects(Connection& connection, const ForeignKey& key, bool all_writes) {
  const std::string suspects = quote_name(key.name);
  const auto note = [&](std::string_view why, const std::string& event, const std::string& table,
                        const std::string& condition, const std::string& values) {
    connection.execute(fmt::format(
        "CREATE TEMP TRIGGER IF NOT EXISTS {} AFTER {} ON main.{} WHEN {} BEGIN INSERT INTO {} VALUES ({}); END",
        quote_name(fmt::format("{}, {}", key.name, why)), event, quote_name(table), condition, suspects, values));
  };
  const auto changes = [](const Names& columns) {
    return fmt::format("({}) IS NOT ({})", qualified_names(columns, "new."), qualified_names(columns, "old."));
  };
  const std::string wanted = qualified_names(key.columns, "new.") + ", true";

  note("child changed", "UPDATE OF " + qualified_names(key.columns, ""), key.child,
       changes(key.columns) + " AND " + is_orphan(key, "new"), wanted);
  if (!all_writes) return;
  note("child added", "INSERT", key.child, is_orphan(key, "new"), wanted);
  const std::string lost = qualified_names(key.referenced, "old.") + ", false";
  note("parent deleted", "DELETE", key.parent, "1", lost);
  note("parent changed", "UPDATE OF " + qualified_names(key.referenced, ""), key.parent, changes(key.referenced), lost);
}

/// One look-up clears a suspect whose parent now exists. Only the remaining suspects are searched for among the
/// children.
std::string find_orphan_sql(const ForeignKey& key) {
  return fmt::format(
      "WITH missing AS MATERIALIZED (SELECT {} FROM temp.{} s WHERE {}) "
      "SELECT 1 FROM (SELECT 1 FROM missing LIMIT 1) CROSS JOIN main.{} c WHERE ({}) IN missing AND {} LIMIT 1",
      qualified_names(key.columns, "s."), quote_name(key.name), is_orphan(key, "s"), quote_name(key.child),
      qualified_names(key.columns, "c."), is_orphan(key, "c"));
}

/// Creates the table of suspects, and the statement that searches it. Returns nothing if the foreign key is malformed,
/// or needs an application's own function or collation: SQLite then refuses every write that involves that key.
std::optional<Statement> prepare_search(Connection& connection, const ForeignKey& key) {
  try {
    connection.execute(fmt::format("CREATE TEMP TABLE IF NOT EXISTS {} AS SELECT {}, 0 AS {} FROM main.{} LIMIT 0",
                                   quote_name(key.name), qualified_names(key.columns, ""), kIsWanted,
                                   quote_name(key.child)));
    return Statement(connection, find_orphan_sql(key));
  } catch (const Failure& failure) {
    if (failure.kind() != ErrorKind::Setup) throw;
    return std::nullopt;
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
    const auto watched = suspects_.find(key.name);
    if (watched != suspects_.end() ? watched->second.all_writes || !all_writes : !all_writes && !has_siblings) continue;
    if (std::optional<Statement> search = prepare_search(*connection_, key)) {
      note_suspects(*connection_, key, all_writes);
      suspects_.insert_or_assign(
          key.name, Suspects{all_writes,
                             *std::move(search),
                             {*connection_, fmt::format("SELECT 1 FROM temp.{} s WHERE {} AND {}", quote_name(key.name),
                                                        kIsWanted, is_orphan(key, "s"))},
                             {*connection_, "DELETE FROM temp." + quote_name(key.name)},
                             describe_foreign_key(key)});
    }
  }
}

void OrphanWatch::forget_undone() {
  std::erase_if(suspects_, [this](const auto& entry) {
    return sqlite3_table_column_metadata(connection_->handle(), "temp", entry.first.c_str(), nullptr, nullptr, nullptr,
                                         nullptr, nullptr, nullptr) == SQLITE_ERROR;
  });
}

// Searching the children may read their whole table, so it is the last resort.
std::string OrphanWatch::describe_broken_key() {
  for (const auto search : {&Suspects::find_missing_parent, &Suspects::find_orphan}) {
    for (auto& [name, suspects] : suspects_) {
      if (!(suspects.*search).step()) continue;
      (suspects.*search).reset();
      return suspects.description;
    }
  }
  return {};
}

bool OrphanWatch::counts_violations() const {
  int is_unresolved = 0;
  int most = 0;
  sqlite3_db_status(connection_->handle(), SQLITE_DBSTATUS_DEFERRED_FKS, &is_unresolved, &most, 0);
  return is_unresolved != 0;
}

bool OrphanWatch::finds_new_orphans() {
  if (counts_violations()) return true;
  for (auto& [name, suspects] : suspects_) {
    if (suspects.find_orphan.step()) {
      suspects.find_orphan.reset();
      return true;
    }
    suspects.forget.run();
  }
  return false;
}

}  // namespace upsert::sqlite
