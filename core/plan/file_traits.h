// What the split step, which reads and partitions a load's files, learns about them. A plan is made before the files
// are read and never changes, so these findings are passed beside it to the match and write steps.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/plan/plan.h"

namespace upsert {

/// The last cell of a file whose last line has no line end. The cell may have been truncated.
struct CutCell {
  std::uint64_t record = 0;
  std::size_t column = 0;
  std::string text;
};

/// A recorded change that a replay is to skip, whatever its row holds.
struct SkippedChange {
  std::uint64_t record = 0;
  std::string reason;
};

struct FileTraits {
  Presences presence;                  ///< Of the rows that may be inserted.
  std::vector<std::uint8_t> is_given;  ///< For each column, whether any record has a value for it.
  bool has_literals = false;           ///< Some record carries a literal: see core/rows/literals.h.
  /// The files are delimited text, in which SQLite's shell writes only 15 digits of a double.
  bool may_round_reals = false;
  /// The files have a way to write NULL and another to write empty text. If not, as when pandas wrote them, an empty
  /// cell may stand for either.
  bool tells_null_from_empty = false;
  bool may_drop_carriage_returns = false;      ///< The files are workbooks, in which LibreOffice turns CRLF into LF.
  bool may_hide_blank_rows = false;            ///< A row with no values may have been skipped as a blank line.
  std::vector<CutCell> cut_cells;              ///< In file order.
  std::vector<SkippedChange> skipped_changes;  ///< Likewise.
  /// The records that seem to sum up their files, in order. Each is a bad row if its key is new.
  std::vector<std::uint64_t> totals;
};

/// Counts which of a plan's columns the rows have values for.
class PresenceTally {
 public:
  explicit PresenceTally(const Plan& plan) : plan_(&plan), absences_(plan.columns.size()) {}

  void add(std::span<const Value> values) {
    ++rows_;
    for (std::size_t i = 0; i < values.size(); ++i) absences_[i] += values[i].is_absent() ? 1 : 0;
  }

  std::uint64_t rows() const { return rows_; }

  std::vector<std::uint8_t> given() const {
    std::vector<std::uint8_t> is_given(absences_.size());
    for (std::size_t i = 0; i < absences_.size(); ++i) is_given[i] = absences_[i] < rows_ ? 1 : 0;
    return is_given;
  }

  /// A file may bring a generated column as part of its key. It counts as never present, since it cannot be written.
  Presences result() const {
    Presences presence(absences_.size(), Presence::Always);
    for (std::size_t i = 0; i < absences_.size(); ++i) {
      if (absences_[i] > 0) presence[i] = Presence::Sometimes;
      const Column& column = plan_->columns[i].column;
      const bool is_copied = plan_->rules.writes_versions() && plan_->copies_to_versions(column);
      if (column.generated || (absences_[i] == rows_ && !is_copied)) presence[i] = Presence::Never;
    }
    return presence;
  }

 private:
  const Plan* plan_;
  std::uint64_t rows_ = 0;
  std::vector<std::uint64_t> absences_;
};

}  // namespace upsert
