#include "workers/steps/select.h"

#include <algorithm>

#include "workers/steps/stored_rows.h"

namespace upsert {
namespace {

/// A few batches fit in the channel's buffer, so that both of its ends stay busy.
constexpr std::size_t kBatchBytes = 48 * 1024;

}  // namespace

std::optional<Selected> select(const StepContext& context, Database& database, const Select& request) {
  const Plan& plan = request.plan;
  const std::unique_ptr<TableReader> reader = plan.table.exists ? database.reader(plan) : nullptr;
  if (reader && prefers_look_up(*reader, plan, request.expected_records)) {
    if (!request.records) return std::nullopt;
    // The server refuses a key that its encoding cannot represent. The select then falls back to a scan, and the write
    // traces the refusal to its record.
    std::optional<Partitions> found;
    database.attempt([&] { found = look_up(context, *reader, plan, *request.records); });
    if (found) return Selected{*std::move(found)};
  }
  StoredRows rows(context, plan);
  if (reader) {
    reader->scan(
        [&](std::span<const Value> values, std::string_view address) { rows.add(rows.make(values, address)); });
  }
  Selected all{rows.finish()};
  all.rows = count_rows(all_runs(all.partitions));
  return all;
}

void scan(Database& database, const Plan& plan, const std::function<void(ScannedRows)>& send) {
  std::uint64_t rows = 0;
  Bytes cells;
  const auto send_batch = [&] {
    send({std::exchange(rows, 0), std::string(cells.view())});
    cells.clear();
  };
  const RowVisitor add = [&](std::span<const Value> values, std::string_view) {
    append_cells(cells, values);
    ++rows;
    if (cells.size() >= kBatchBytes) send_batch();
  };
  database.reader(plan)->scan(add);
  if (rows > 0) send_batch();
}

std::vector<std::string> sample(Database& database, const Sample& request) {
  const Plan& plan = request.plan;
  std::vector<std::string> samples(plan.columns.size());
  if (!plan.table.exists) return samples;
  const std::unique_ptr<TableReader> reader = database.reader(plan);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (plan.columns[i].column.exists) samples[i] = reader->sample(i, request.kind);
  }
  return samples;
}

}  // namespace upsert
