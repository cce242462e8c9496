// Spooling the rows that a dialect reads: all of them, or only those that a small file needs from a large table.
#pragma once

#include <optional>
#include <span>
#include "core/plan/bounds.h"
#include "core/plan/key.h"
#include "core/plan/selection.h"
#include "core/rows/partitioner.h"
#include "dialects/common/dialect.h"
#include "workers/steps/step_context.h"

namespace upsert {

/// Tests stored rows against the bounds of some predicates. The arguments must outlive the test.
class ScopeTest {
 public:
  ScopeTest(const ScanSpec& rows, std::span<const Predicate> predicates)
      : columns_(rows.columns), predicates_(predicates), bounds_(rows.timezone) {}

  bool admits(std::span<const Value> values) {
    return std::ranges::all_of(predicates_, [&](const Predicate& each) {
      return each.bounds.empty() || bounds_.holds(columns_[each.column], each.bounds, values[each.column]);
    });
  }

 private:
  std::span<const Column> columns_;
  std::span<const Predicate> predicates_;
  BoundsTest bounds_;
};

/// Gives each row its key, and puts it in its partition.
class StoredRows {
 public:
  /// A row that is inside the `selection`, which must outlive the object, becomes one of this `kind`.
  StoredRows(const StepContext& context, const Selection& selection, RowKind kind = RowKind::Stored)
      : kind_(kind),
        wanted_(selection.scan, selection.scan.predicates),
        inside_(selection.scan, selection.inside),
        keys_(selection.scan, selection.refuses_look_alikes),
        partitioner_(context.spool, selection.fan_out),
        meter_(context) {}

  /// Takes a RowVisitor's arguments. The result is valid until the next call, and no longer than `address`. It is null
  /// for a row that the load has no use for.
  Row* make(std::span<const Value> values, std::string_view address) {
    if (!wanted_.admits(values)) return nullptr;
    row_.kind = inside_.admits(values) ? kind_ : RowKind::Outside;
    row_.address = address;
    keys_.encode(values, row_);
    return &row_;
  }

  /// Makes and adds each row that it is shown.
  RowVisitor visitor() {
    return [this](std::span<const Value> values, std::string_view address) {
      if (const Row* row = make(values, address)) add(*row);
    };
  }

  void add(const Row& row) {
    partitioner_.add(row);
    meter_.tick();
    rows_in_scope_ += row.kind == RowKind::Stored ? 1 : 0;
  }

  std::uint64_t rows_in_scope() const { return rows_in_scope_; }

  Partitions finish() { return partitioner_.finish(); }

 private:
  RowKind kind_;
  ScopeTest wanted_;
  ScopeTest inside_;
  std::uint64_t rows_in_scope_ = 0;
  KeyEncoder keys_;
  Partitioner partitioner_;
  ProgressMeter meter_;
  Row row_;
};

/// Whether looking up this number of `keys` is faster than scanning the table.
bool prefers_look_up(TableReader& reader, std::uint64_t keys);

/// Reads the stored rows that have the keys of `records`, either as converted or as the file wrote them, and the rows
/// with the likeliest look-alikes of new keys. Returns nothing if there are so many spellings that a scan is faster.
std::optional<Partitions> look_up(const StepContext& context, TableReader& reader, const Selection& selection,
                                  const SpoolRuns& records, RowKind kind = RowKind::Stored);

/// Adds to `rows` the stored rows of each group that the `records` have: see Selection::group_size. Rows of a group
/// that only looks like one of those are added as Outside, so that the match can find the look-alikes.
void select_groups(const StepContext& context, Database& database, const Selection& selection, const SpoolRuns& records,
                   StoredRows& rows);

}  // namespace upsert
