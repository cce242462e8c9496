// From the loads that a job states to those that it runs: a load that reads several tables of a database becomes an
// ordinary load for each.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "loader/run/source_copy.h"
#include "loader/run/source_savings.h"

namespace upsert {

struct JobLoad {
  std::size_t stated = 0;  ///< The place among the job's loads of the one that this comes from.
  LoadOptions options;     ///< They name one target table, and at most one of the source.
  std::optional<SourceCopy> copy;
  /// What --ignore names in vain. It may be a private column under a new name, so no column must then be made.
  std::vector<Problem> idle_ignores;
  Placeholders placeholders;
};

/// The job's loads in their order, with the rows of those that read a database. Each database is read in one snapshot.
std::vector<JobLoad> expand_and_read_sources(const Job& job, const Context& context, Notices& notices);

/// Adds a notice of the tables of the `target` that a pattern would match, but that are none of the `loaded` ones.
void note_tables_gone(Transaction& target, const Job& job, std::span<const std::optional<Table>> loaded);

}  // namespace upsert
