// Pairing a file's records with a table's rows, one partition at a time. It needs no database.
#pragma once

#include "core/plan/file_traits.h"
#include "core/plan/plan.h"
#include "core/rows/changes.h"
#include "core/rows/counts.h"
#include "workers/steps/findings.h"
#include "workers/steps/step_context.h"

namespace upsert {

struct Matched {
  Counts counts;
  std::uint64_t unmatched = 0;  ///< Keys of the file that the table lacks, whatever the mode does with them.
  std::uint64_t live_rows = 0;  ///< Stored rows, less those that are marked as deleted.
  Changes changes;
  std::vector<std::uint8_t> updated_columns;  ///< For each of the plan's columns, whether any update alters it.
  SpoolRuns bad_rows;
  Findings differing_repeats;
  Findings multiple_matches;
  Findings look_alikes;
  Findings conflicts;
  Findings cut_values;  ///< Changes to a value of which the file's last cell may be the start.

  // As in a Split, of the records that had literals.
  std::uint64_t unreadable_keys = 0;
  std::uint64_t trimmed = 0;

  bool inserts_null_keys = false;  ///< No unique index keeps another writer from adding the same key.
  /// In a sync with a `newer` column, as encoded cells: its greatest value among the records, and among the deletes.
  std::string newest_record;
  std::string newest_delete;

  void add(const Matched& other, const Plan& plan);
};

struct Match {
  using Reply = Matched;
  Plan plan;
  FileTraits traits;
  Partitions records;
  Partitions stored;  ///< In step with `records`.
};

/// Decides what is to be written, and spools it. Nothing is refused here: what a guard may object to is in the
/// findings.
Matched match(const StepContext& context, const Match& request);

}  // namespace upsert
