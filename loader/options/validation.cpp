#include "loader/options/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/base/problem.h"
#include "dialects/registry.h"
#include "loader/options/modes.h"
#include "loader/options/table_patterns.h"

namespace upsert {
namespace {

void forbid(bool both_given, std::string_view one, std::string_view other) {
  if (both_given)
    throw setup_error("conflicting-options"_code, fmt::format("{} and {} contradict each other", one, other));
}

void need(bool lacks_other, std::string_view one, std::string_view other) {
  if (lacks_other) throw setup_error("missing-option"_code, fmt::format("{} needs {}", one, other));
}

void validate_history(const LoadOptions& load) {
  need(load.history_end && !load.history, "`history-end`"_msg, "`history`"_msg);
  need(load.current && !load.history, "`current`"_msg, "`history`"_msg);
  need(load.as_of && !load.history, "`as-of`"_msg, "`history`"_msg);
  need(load.as_of_column && !load.history, "`as-of-column`"_msg, "`history`"_msg);
  need(load.as_of_column && load.as_of && !load.rules().deletes_missing_rows(), "`as-of` beside `as-of-column`"_msg,
       "`mode` sync"_msg);
  forbid(load.as_of_column && load.duplicates == Duplicates::Error, "`as-of-column`"_msg, "`duplicates` error"_msg);
  forbid(load.history && load.soft_delete, "`history`"_msg, "`soft-delete`"_msg);
  forbid(load.history && load.cascade, "`history`"_msg, "`cascade`"_msg);
  forbid(load.history && load.multiple_matches, "`history`"_msg, "`multiple-matches`"_msg);
}

void validate_source(const LoadOptions& load) {
  const bool reads_tables = !load.from_tables.empty();
  need(reads_tables && !load.from_db, "`from-table`"_msg, "`from-db`"_msg);
  need(load.from_query && !load.from_db, "`from-query`"_msg, "`from-db`"_msg);
  need(load.files.empty() && !load.from_db, "a load", "a file, or `from-db`"_msg);
  need(load.from_db && !reads_tables && !load.from_query, "`from-db`"_msg, "`from-table` or `from-query`"_msg);
  forbid(reads_tables && load.from_query, "`from-table`"_msg, "`from-query`"_msg);
  need(!load.excepted.empty() && std::ranges::none_of(load.from_tables, is_table_pattern), "`except`"_msg,
       "a pattern in `from-table`"_msg);
  need(load.tracked_by && !reads_tables, "`tracked-by`"_msg, "`from-table`"_msg);
  forbid(load.tracked_by && load.rules().appends(), "`tracked-by`"_msg, "`mode` append"_msg);
  need(load.widen_columns && !load.from_db, "`widen-columns`"_msg, "`from-db`"_msg);
  forbid(load.from_db && !load.files.empty(), "`from-db`"_msg, "a file");
  forbid(load.from_db && load.latest, "`from-db`"_msg, "`latest`"_msg);
  forbid(load.from_db && load.max_age, "`from-db`"_msg, "`max-age`"_msg);
  need(load.resent && !load.once, "`resent`"_msg, "`once`"_msg);
  forbid(load.resent && (load.rules().appends() || load.rules().deletes_missing_rows()), "`resent`"_msg,
         fmt::format("`mode` {}"_msg, load.mode.name));
}

void validate_edits(const LoadOptions& load) {
  need(load.skip_conflicts && !load.base, "`skip-conflicts`"_msg, "`base`"_msg);
  if (!load.base) return;
  constexpr std::string_view kBase = "`base`"_msg;
  forbid(load.rules().appends() || load.mode.rules.has_markers(), kBase, fmt::format("`mode` {}"_msg, load.mode.name));
  forbid(!load.delete_when.empty(), kBase, "`delete-when`"_msg);
  forbid(!load.newer.empty(), kBase, "`newer`"_msg);
  forbid(load.as_of_column.has_value(), kBase, "`as-of-column`"_msg);
  forbid(load.from_db.has_value(), kBase, "`from-db`"_msg);
}

void validate_load(const LoadOptions& load) {
  const std::string mode = fmt::format("`mode` {}"_msg, load.mode.name);
  const bool appends = load.rules().appends();
  const bool changes_no_row = !load.rules().updates() && !load.rules().has_markers();
  constexpr std::string_view kWhatDeletes = "`mode` sync, `mode` delete or `delete-when`"_msg;

  need(load.table.empty() && load.from_tables.empty(), "a load", "`table`"_msg);
  validate_source(load);
  validate_edits(load);
  need(load.rejects && !load.max_rejects, "`rejects`"_msg, "`max-rejects`"_msg);
  need(load.max_rejects && !load.rejects, "`max-rejects`"_msg, "`rejects`"_msg);
  need(load.max_deletes && !load.rules().may_delete(), "`max-deletes`"_msg, kWhatDeletes);
  need(load.cascade && !load.rules().may_delete(), "`cascade`"_msg, kWhatDeletes);
  forbid(!load.delete_when.empty() && (appends || load.mode.rules.has_markers()), "`delete-when`"_msg, mode);
  forbid(load.mode.rules.has_only_markers() && (load.create || load.add_columns),
         load.create ? "`create`"_msg : "`add-columns`"_msg, mode);
  forbid(appends && !load.scope_groups.empty(), "a `scope` with no value"_msg, mode);
  forbid(appends && load.history, "`history`"_msg, mode);
  validate_history(load);
  forbid(appends && !load.key.empty(), "`key`"_msg, mode);
  forbid(appends && load.duplicates, "`duplicates`"_msg, mode);
  forbid(appends && load.multiple_matches, "`multiple-matches`"_msg, mode);
  forbid(changes_no_row && !load.newer.empty(), "`newer`"_msg, mode);
  forbid(changes_no_row && load.soft_delete, "`soft-delete`"_msg, mode);
  forbid(load.soft_delete && load.cascade, "`soft-delete`"_msg, "`cascade`"_msg);
  forbid(!load.newer.empty() && load.duplicates == Duplicates::First, "`newer`"_msg, "`duplicates` first"_msg);
}

}  // namespace

void require_database(const RunOptions& run) {
  if (run.database.empty())
    throw setup_error("missing-option"_code, "no database is named",
                      offer(any_value("db"), "give {}, or set UPSERT_DB"));
  require_target(run.database);
}

void validate_for_tables(const Job& job, const LoadOptions& load, std::size_t tables) {
  const std::string several = fmt::format("a `from-table` that stands for {} tables"_msg, tables);
  forbid(tables > 1 && !load.table.empty(), "`table`"_msg, several);
  forbid(tables > 1 && load.rejects, "`rejects`, which is for one table,"_msg, several);
  forbid(tables > 1 && load.expect_rows, "`expect-rows`"_msg, several);
  forbid(tables > 1 && job.run.writers > 1, "`writers`"_msg, several);
}

void validate(const Job& job) {
  std::ptrdiff_t pipes = 0;
  std::set<std::string> rejects;
  for (const LoadOptions& load : job.loads) {
    validate_load(load);
    need(load.once && !job.run.log_table, "`once`"_msg, "`log-table`"_msg);
    pipes += std::ranges::count(load.files, "-") + (load.base == "-" ? 1 : 0);
    forbid(job.run.writers > 1 && load.rules().appends(), "`writers`"_msg, "`mode` append"_msg);
    forbid(job.run.writers > 1 && load.history, "`writers`"_msg, "`history`"_msg);
    if (load.rejects && !rejects.insert(*load.rejects).second) {
      throw setup_error("conflicting-options"_code, "two loads name the same `rejects` file"_msg);
    }
  }
  if (pipes > 1) throw setup_error("conflicting-options"_code, "standard input can be read only once");
  forbid(job.run.writers > 1 && job.loads.size() > 1, "`writers`"_msg, "a job of several loads");
  forbid(job.run.writers > job.run.workers.value_or(job.run.writers), "`writers`"_msg, "a smaller `workers`"_msg);
}

}  // namespace upsert
