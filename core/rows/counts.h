// What became of a load's records. Counts add up across partitions and workers. The writes that they cause are counted
// apart: see core/rows/changes.h.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

namespace upsert {

/// What became of a record whose key is in the table. If the record matches several rows, the greatest verdict wins.
enum class Verdict : std::uint8_t { None, Skipped, Unchanged, Changed, Deleted };

/// Records that the match had accepted, and whose writes the database then refused.
struct RefusedRecords {
  std::uint64_t inserts = 0;
  std::uint64_t updates = 0;
  std::uint64_t markers = 0;

  RefusedRecords& operator+=(const RefusedRecords& other) {
    inserts += other.inserts;
    updates += other.updates;

    markers += other.markers;
    return *this;
  }
};

struct Counts {
  std::uint64_t inserts = 0;
  std::uint64_t changed = 0;
  std::uint64_t unchanged = 0;
  std::uint64_t deletes = 0;
  std::uint64_t duplicates = 0;
  std::uint64_t skipped = 0;
  std::uint64_t rejects = 0;
  std::uint64_t markers = 0;  ///< Records that deleted a row. Their rows are among the `deletes`.

  std::uint64_t updates() const { return changed + unchanged; }
  std::uint64_t records() const { return inserts + updates() + duplicates + skipped + rejects + markers; }

  /// Moves `refused` from the other counts to the rejects. Returns how many were moved. That may be fewer than
  /// `refused`, because a record that matches several rows is refused once for each.
  RefusedRecords reject(RefusedRecords refused) {
    const std::uint64_t later_versions =
        refused.inserts - std::min(refused.inserts, inserts);  // These count as changed.
    refused.inserts -= later_versions;
    refused.updates += later_versions;
    refused.updates = std::min(refused.updates, changed);
    refused.markers = std::min(refused.markers, markers);
    inserts -= refused.inserts;
    markers -= refused.markers;
    deletes -= refused.markers;
    changed -= refused.updates;
    rejects += refused.inserts + refused.updates + refused.markers;
    return refused;
  }

  Counts& operator+=(const Counts& other) {
    inserts += other.inserts;
    changed += other.changed;
    unchanged += other.unchanged;
    deletes += other.deletes;
    duplicates += other.duplicates;
    skipped += other.skipped;
    rejects += other.rejects;
    markers += other.markers;
    return *this;
  }

  bool operator==(const Counts&) const = default;
};

/// What a run's deletes do to the rows of one table that the run does not delete itself.
struct CascadeEffect {
  std::string table;
  std::uint64_t deleted = 0;
  std::uint64_t altered = 0;  ///< By ON DELETE SET NULL or SET DEFAULT.
  bool is_unknown = false;    ///< More rows may be affected, but they cannot be counted.
};

}  // namespace upsert
