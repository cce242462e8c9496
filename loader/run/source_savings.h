// Sparing a source database the rows that the target has: by --tracked-by, or by digests if the link to it is slow.
// The target is read before it is locked, so that no lock waits on the source.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "loader/merge/merge.h"
#include "loader/run/source_database.h"
#include "workers/steps/savings.h"

namespace upsert {

/// The records with which a tracked load's rows begin. They have no values for most columns.
struct Placeholders {
  std::uint64_t count = 0;
  std::string column;  ///< The target's that is tracked.

  /// Call it after the match. Throws a Failure if a placeholder has not met the row that it stands for.
  void check(const Merge& merge) const;
};

class SourceSavings {
 public:
  /// The arguments must outlive this object.
  SourceSavings(SourceDatabase& source, const RunOptions& run) : source_(&source), run_(&run) {}

  /// Gives the load's table as it is before the lock, or nothing if there is none.
  using TargetFinder = std::function<const std::optional<Table>&()>;

  /// If some rows of `spec`, whose table must have its addresses, need not be read, then reads the others, and has the
  /// source's next CopyRows take the result.
  Placeholders spare_rows(const ScanSpec& spec, const LoadOptions& load, const TargetFinder& target);

  /// Tells of the tables that `tracked-by` could not serve. Call it at the end.
  void add_notices(Notices& notices) const;

 private:
  bool can_track(const ScanSpec& spec, const LoadOptions& load);
  std::uint64_t rows_to_digest(const ScanSpec& spec);
  std::optional<std::uint64_t> carry_out(Saving saving, std::uint64_t rows);

  SourceDatabase* source_;
  const RunOptions* run_;
  std::optional<bool> has_slow_link_;
  std::map<std::string, bool> is_column_met_;  ///< For each name that `tracked-by` has given.
  std::vector<std::string> keyless_;           ///< The tables that have such a column, but no key.
};

}  // namespace upsert
