#include "loader/options/job.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/base/problem.h"
#include "loader/options/names.h"

namespace upsert {
namespace {

void forbid(bool both_given, std::string_view one, std::string_view other) {
  if (both_given) throw Failure(Exit::Setup, fmt::format("{} and {} contradict each other", one, other));
}

void need(bool lacks_other, std::string_view one, std::string_view other) {
  if (lacks_other) throw Failure(Exit::Setup, fmt::format("{} needs {}", one, other));
}

void validate_load(const LoadOptions& load) {
  const std::string mode = fmt::format("--mode {}", name_of(load.mode));
  const bool appends = load.mode == Mode::Append;
  const bool never_updates = appends || load.mode == Mode::Insert;

  need(load.table.empty(), "a load", "--table");
  need(load.files.empty(), "a load", "a file");
  need(load.rejects && !load.max_rejects, "--rejects", "--max-rejects");
  need(load.max_rejects && !load.rejects, "--max-rejects", "--rejects");
  need(load.max_deletes && load.mode != Mode::Sync, "--max-deletes", "--mode sync");
  need(load.cascade && load.mode != Mode::Sync, "--cascade", "--mode sync");
  forbid(appends && !load.key.empty(), "--key", mode);
  forbid(appends && load.duplicates, "--duplicates", mode);
  forbid(appends && load.multiple_matches, "--multiple-matches", mode);
  forbid(never_updates && load.newer, "--newer", mode);
  forbid(never_updates && load.soft_delete, "--soft-delete", mode);
  forbid(load.soft_delete && load.cascade, "--soft-delete", "--cascade");
  forbid(load.newer && load.duplicates == Duplicates::First, "--newer", "--duplicates first");
}

}  // namespace

void require_database(const RunOptions& run) {
  if (run.database.empty()) throw Failure(Exit::Setup, "no database is named", "give --db, or set UPSERT_DB");
}

void validate(const Job& job) {
  std::ptrdiff_t pipes = 0;
  std::set<std::string> rejects;
  for (const LoadOptions& load : job.loads) {
    validate_load(load);
    pipes += std::ranges::count(load.files, "-");
    forbid(job.run.writers > 1 && load.mode == Mode::Append, "--writers", "--mode append");
    if (load.rejects && !rejects.insert(*load.rejects).second) {
      throw Failure(Exit::Setup, "two loads name the same --rejects file");
    }
  }
  if (pipes > 1) throw Failure(Exit::Setup, "standard input can be read only once");
  forbid(job.run.writers > 1 && job.loads.size() > 1, "--writers", "a job of several loads");
  forbid(job.run.writers > job.run.workers.value_or(job.run.writers), "--writers", "a smaller --workers");
}

}  // namespace upsert
