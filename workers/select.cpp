#include "workers/select.h"

#include <algorithm>

#include "core/key.h"
#include "core/key_order.h"
#include "core/sorter.h"

namespace upsert {
namespace {

/// About how many rows can be scanned in the time that one key takes to look up.
constexpr std::uint64_t kScannedPerLookUp = 8;
/// A smaller table is scanned in a few milliseconds, and a scan sees every look-alike.
constexpr std::uint64_t kSmallTable = 50'000;
constexpr std::uint64_t kSampleRows = 100;
/// A few lots fit in the channel's buffer, so that both of its ends stay busy.
constexpr std::size_t kLotBytes = 48 * 1024;

bool prefers_look_up(TableReader& reader, const Plan& plan, std::uint64_t records) {
  return plan.may_look_up && reader.has_more_rows_than(std::max(kSmallTable, records * kScannedPerLookUp));
}

/// Each of a file's keys once, in index order, which keeps the look-ups near each other. Untrimmed spellings are among
/// them, so that the likeliest look-alikes are found.
class DistinctKeys final : public RowStream {
 public:
  DistinctKeys(const Workbench& bench, const Plan& plan, const Runs& records)
      : sorted_(bench.spool, sort(bench, plan, records)) {}

  const Row* next() override {
    const Row* row = sorted_.next();
    while (row != nullptr && row->key == last_key_) row = sorted_.next();
    if (row != nullptr) last_key_ = row->key;
    return row;
  }

 private:
  static Runs sort(const Workbench& bench, const Plan& plan, const Runs& records) {
    Sorter sorter(bench.spool, bench.budget.sorter);
    KeyEncoder keys(plan);
    const bool can_key_untrimmed = plan.folded_columns().empty();
    std::vector<Value> values;
    Bytes cells;
    Bytes order;
    const auto add = [&](const Row& row) {
      order.clear();
      append_key_order(order, row.key);
      sorter.add({.key = order.view(), .cells = row.cells});
    };
    RunReader reader(bench.spool, records);
    while (const Row* record = reader.next()) {
      decode_cells(record->cells, values);
      add({.key = record->key, .cells = encode_cells(cells, std::span(values).first(plan.key_size))});
      if (record->before.empty() || !can_key_untrimmed) continue;
      Row untrimmed{.cells = record->before};
      decode_cells(untrimmed.cells, values);
      keys.assign(values, untrimmed);
      add(untrimmed);
    }
    return sorter.finish();
  }

  MergeReader sorted_;
  std::string last_key_;
};

/// Spools the stored rows that it is shown.
class StoredRows {
 public:
  StoredRows(const Workbench& bench, const Plan& plan)
      : plan_(&plan), keys_(plan), partitioner_(bench.spool, plan.fan_out), meter_(bench) {}

  void add(std::span<const Value> values, std::string_view address) {
    row_.address = address;
    row_.cells = encode_cells(cells_, values.first(plan_->columns.size()));
    keys_.assign(values, row_);
    partitioner_.add(row_);
    meter_.tick();
  }

  Partitions finish() { return partitioner_.finish(); }

 private:
  const Plan* plan_;
  KeyEncoder keys_;
  Partitioner partitioner_;
  ProgressMeter meter_;
  Bytes cells_;
  Row row_;
};

}  // namespace

std::optional<Selected> select(const Workbench& bench, Database& database, const Select& request) {
  const Plan& plan = request.plan;
  StoredRows rows(bench, plan);
  const RowVisitor add = [&](std::span<const Value> values, std::string_view address) { rows.add(values, address); };
  if (plan.table.exists) {
    const std::unique_ptr<TableReader> reader = database.reader(plan);
    if (prefers_look_up(*reader, plan, request.expected_records)) {
      if (!request.records) return std::nullopt;
      DistinctKeys keys(bench, plan, *request.records);
      reader->look_up(keys, add);
      return Selected{rows.finish()};
    }
    reader->scan(add, std::nullopt);
  }
  Selected all{rows.finish()};
  all.rows = count_rows(all_runs(all.partitions));
  return all;
}

void scan(Database& database, const Plan& plan, const std::function<void(Lot)>& send) {
  std::uint64_t rows = 0;
  Bytes cells;
  const auto send_lot = [&] {
    send({std::exchange(rows, 0), std::string(cells.view())});
    cells.clear();
  };
  const RowVisitor add = [&](std::span<const Value> values, std::string_view) {
    append_cells(cells, values);
    ++rows;
    if (cells.size() >= kLotBytes) send_lot();
  };
  database.reader(plan)->scan(add, std::nullopt);
  if (rows > 0) send_lot();
}

std::vector<std::string> sample(Database& database, const Plan& plan) {
  std::vector<std::string> rows;
  Bytes cells;
  const RowVisitor keep = [&](std::span<const Value> values, std::string_view) {
    rows.emplace_back(encode_cells(cells, values));
  };
  if (plan.table.exists) database.reader(plan)->scan(keep, kSampleRows);
  return rows;
}

std::optional<Cascade> find_cascade(const Spool& spool, Database& database, const FindCascade& request) {
  const std::unique_ptr<TableReader> reader = database.reader(request.plan);
  for (const Cascade& cascade : request.plan.table.cascades) {
    RunReader deletes(spool, request.deletes);
    if (cascade.columns.empty() || reader->would_cascade(cascade, deletes)) return cascade;
  }
  return std::nullopt;
}

}  // namespace upsert
