// Asking the server for what only it knows of a file's values: their stored form, and how it folds a key.
#pragma once

#include "core/plan/file_traits.h"
#include "dialects/common/dialect.h"
#include "workers/steps/step_context.h"

namespace upsert {

/// A file's rows in their partitions, and the records that were found bad on the way there.
struct Split {
  Partitions partitions;
  SpoolRuns bad_rows;
  std::uint64_t rejects = 0;
  std::uint64_t unreadable_keys = 0;  ///< Rejects that have no placeholder.
  std::uint64_t trimmed = 0;          ///< Cells that have lost their outer spaces, unless the match is yet to tell.
  bool gave_up = false;               ///< So many values were refused that the rest were not converted.
  FileTraits traits;
};

/// Gives `rows` the stored forms and keys that only the server knows, and splits them.
struct Normalise {
  using Reply = Split;
  Plan plan;
  SpoolRuns rows;
  std::uint64_t most_traced = 0;  ///< As in a Write.
};

Split normalise(const StepContext& context, Database& database, const Normalise& request);

}  // namespace upsert
