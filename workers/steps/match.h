// Pairing a file's records with a table's rows, one partition at a time. It needs no database.
#pragma once

#include "core/plan/file_traits.h"
#include "core/plan/plan.h"
#include "core/rows/changes.h"
#include "core/rows/counts.h"
#include "workers/steps/findings.h"
#include "workers/steps/lost_ids.h"
#include "workers/steps/step_context.h"

namespace upsert {

struct Matched {
  Counts counts;
  std::uint64_t unmatched = 0;  ///< Keys of the file that the table lacks, whatever the mode does with them.
  std::uint64_t live_rows = 0;  ///< Stored rows in the scope, less those that are marked as deleted.
  Changes changes;
  std::vector<std::uint8_t> updated_columns;  ///< For each of the plan's columns, whether any update alters it.
  SpoolRuns bad_rows;
  /// Records that repeat an earlier record's key with different values.
  Findings differing_repeats;
  /// Records whose key matches several stored rows.
  Findings multiple_matches;
  /// New keys that look like a stored key which the file does not name, such as one that differs only in case.
  Findings look_alikes;
  /// Keys that are the rounding to 15 digits of a stored key which the file does not name.
  Findings rounded_keys;
  /// Changes and edits that did not find the rows they expected, as bad rows whose message is the key and what is
  /// wrong.
  SpoolRuns conflicts;
  SpoolRuns base_conflicts;   ///< The same for the deletes of a load with a base. They cite its records.
  SpoolRuns skipped_changes;  ///< All the changes that a replay skips.
  Findings cut_values;        ///< Updates in which the file's last cell may be a truncated copy of the stored value.

  Findings cut_markers;  ///< Markers that delete a row, and whose key ends in the file's last cell.
  /// Changes to a key whose history already goes on past the load's time. `other` is the later time.
  Findings late_changes;
  /// Versions that are current by another convention than the plan's. `other` is their end, or empty for NULL.
  Findings other_ends;
  std::uint64_t reopened = 0;  ///< Closed versions that are current again. They count as changed.

  // These two count as in a Split, but for the records that had literals.
  std::uint64_t unreadable_keys = 0;
  std::uint64_t trimmed = 0;
  std::uint64_t empty_texts_kept = 0;  ///< Stored empty texts that an empty cell did not set to NULL.
  std::uint64_t doubles_kept = 0;      ///< Stored doubles that their rounding to 15 digits did not replace.
  std::uint64_t resaved_cells = 0;     ///< Cells that differ from the base only as a spreadsheet would save them.

  /// A new key has a NULL, so no unique index stops another writer from adding it too.
  bool inserts_null_keys = false;
  /// In a sync with `newer` columns, the cells of the newest record and of the newest row to be deleted.
  std::string newest_record;
  std::string newest_delete;

  // These three are for workers/steps/new_rows.h.
  SpoolRuns without_ids;
  SpoolRuns candidates;
  std::int64_t greatest_id = INT64_MIN;  ///< In the file and its base.

  void add(const Matched& other, const Plan& plan);
};

struct Match {
  using Reply = Matched;
  Plan plan;
  FileTraits traits;
  Partitions records;
  Partitions stored;  ///< Parallel to `records`.
  LostIds lost_ids;
  bool is_check = false;  ///< The changes have been written, so conflicts are not worth listing.
  Partitions base;        ///< Parallel to `records` too, if the plan has a base.
  FileTraits base_traits;
};

/// Decides which changes to write, and puts them in the spool. No guard is applied here: anything that a guard may
/// object to is reported in the findings.
Matched match(const StepContext& context, const Match& request);

}  // namespace upsert
