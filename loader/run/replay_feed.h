// The Feed that reads one section of a changes file.
#pragma once

#include <set>

#include "loader/merge/merge.h"
#include "loader/records/changes_reader.h"
#include "loader/run/replay_plan.h"

namespace upsert {

class ReplayFeed final : public Feed {
 public:
  /// `reader` must be at the start of `section` when `split` is called. Both must outlive the feed.
  ReplayFeed(ChangesReader& reader, const Section& section, Direction direction, std::string file,
             const ReplayPlan& plan, std::vector<SkippedChange> skipped)
      : reader_(&reader),
        section_(&section),
        direction_(direction),
        file_(std::move(file)),
        columns_(plan.columns),
        skipped_(std::move(skipped)) {}

  Split split(const Plan& plan, Pool& pool, const OnProgress& on_progress) override;
  std::uint64_t records() const override { return section_->changes; }
  Problem locate(std::optional<std::uint64_t> record, Problem problem) const override;

  // These three are valid after the split.
  bool recorded_deletes() const { return recorded_deletes_; }
  /// The columns in which an undo would delete or overwrite a value that the file does not know.
  const std::set<std::size_t>& unknown_columns() const { return unknown_columns_; }
  /// How many of the records had a value for each column, in the load that the section stands for.
  Presences presence_in_load(const Plan& plan, Presences in_inserts) const;

 private:
  /// The next change, with `before` and `after` swapped in an undo.
  const RecordedChange& next_change(const Plan& plan);

  void settle_cell(const Plan& plan, std::size_t column, RecordedChange& change);
  bool is_previewed_time(const RecordedColumn& column, const Value& value, bool inserts);
  RowKind kind_of(const RecordedChange& change) const;

  ChangesReader* reader_;
  const Section* section_;
  Direction direction_;
  std::string file_;
  std::vector<RecordedColumn> columns_;
  std::vector<SkippedChange> skipped_;
  std::set<std::size_t> unknown_columns_;
  std::vector<bool> is_in_updates_ = std::vector<bool>(columns_.size());
  Bytes text_;
  std::uint64_t lines_before_ = 0;
  bool recorded_deletes_ = false;
};

}  // namespace upsert
