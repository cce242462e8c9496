#include "workers/steps/missing_partitions.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/plan/key.h"
#include "core/rows/sorter.h"

namespace upsert {
namespace {

/// A row that leaves one of the `columns` to its default is left out, since only a write shows where that goes.
SpoolRuns sorted_by(std::span<const std::size_t> columns, const StepContext& context, const Changes& changes) {
  Sorter sorter(context.spool, context.budget.sorter);
  std::vector<Value> values;
  Bytes order;
  for (const SpoolRuns* runs : {&changes.updates, &changes.inserts}) {
    for (SpoolReader rows(context.spool, *runs); const Row* row = rows.next();) {
      decode_cells(row->cells, values);
      if (std::ranges::any_of(columns, [&](std::size_t column) { return values[column].is_absent(); })) continue;
      order.clear();
      for (const std::size_t column : columns) append_sort_key(order, values[column]);
      sorter.add({.kind = RowKind::Insert,
                  .record = row->record,
                  .line = row->line,
                  .key = order.view(),
                  .cells = row->cells});
    }
  }
  return sorter.finish();
}

/// Gathers the ranges from rows that come in order.
class RangeList {
 public:
  RangeList(const FindMissingPartitions& request, std::span<const std::size_t> columns)
      : request_(&request), columns_(columns) {}

  void extend(const Row& row) {
    if (rows_++ == 0) first_ = row.cells;
    last_ = row.cells;
    earliest_ = rows_ == 1 ? std::pair(row.record, row.line) : std::min(earliest_, {row.record, row.line});
  }

  void end_range() {
    const std::uint64_t rows = std::exchange(rows_, 0);
    if (rows == 0 || ++found_.ranges > request_->most_listed) return;
    const std::string from = describe(first_);
    const std::string to = describe(last_);
    found_.by_record.emplace_back(
        earliest_.first,
        Problem{.code = "no-partition"_code,
                .message = fmt::format("table {} has no partition for {}, {}", in_quotes(request_->spec.table.name),
                                       counted(rows, "row"),
                                       from == to ? "with " + from : fmt::format("from {} to {}", from, to)),
                .hint = "make the partition, and run this again",
                .line = earliest_.second});
  }

  const MissingPartitions& found() const { return found_; }

 private:
  std::string describe(std::string_view cells) const {
    std::vector<Value> values;
    decode_cells(cells, values);
    std::string text;
    for (const std::size_t column : columns_) {
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", request_->spec.columns[column].name,
                          values[column].is_null() ? "NULL" : abbreviated(to_text(values[column])));
    }
    return text;
  }

  const FindMissingPartitions* request_;
  std::span<const std::size_t> columns_;
  MissingPartitions found_;
  std::uint64_t rows_ = 0;
  std::string first_;
  std::string last_;
  std::pair<std::uint64_t, std::uint64_t> earliest_;  ///< A record and its line.
};

}  // namespace

MissingPartitions find_missing_partitions(const StepContext& context, Database& database,
                                          const FindMissingPartitions& request) {
  const std::unique_ptr<PartitionTest> test = database.partition_test(request.spec);
  if (!test) return {};
  const SpoolRuns sorted = sorted_by(test->columns(), context, request.changes);
  MergeReader asked(context.spool, sorted);
  MergeReader answered(context.spool, sorted);
  RangeList ranges(request, test->columns());
  // If a partition key's expression fails on a row, the write tells which.
  const std::optional<Refusal> failure = database.attempt([&] {
    test->test(asked, [&](bool has_partition) {
      const Row& row = *answered.next();
      has_partition ? ranges.end_range() : ranges.extend(row);
    });
  });
  ranges.end_range();
  return failure ? MissingPartitions() : ranges.found();
}

}  // namespace upsert
