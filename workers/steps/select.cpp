#include "workers/steps/select.h"

#include <algorithm>
#include <numeric>

#include "workers/steps/stored_rows.h"

namespace upsert {
namespace {

/// A few batches fit in the channel's buffer, so that both of its ends stay busy.
constexpr std::size_t kBatchBytes = 48 * 1024;

std::optional<Selected> select_rows(const StepContext& context, Database& database, const Select& request,
                                    RowKind kind) {
  const Selection& selection = request.selection;
  StoredRows rows(context, selection, kind);
  if (!selection.scan.table.exists) return Selected{rows.finish(), 0};
  if (selection.group_size > 0) {
    if (!request.records) return std::nullopt;
    select_groups(context, database, selection, *request.records, rows);
    return Selected{rows.finish(), rows.rows_in_scope()};
  }

  if (request.unpaired) {
    SpoolReader unpaired(context.spool, *request.unpaired);
    database.digest_reader(selection.scan, {})->fetch(unpaired, rows.visitor());
    return Selected{rows.finish(), rows.rows_in_scope()};
  }
  const std::unique_ptr<TableReader> reader = database.reader(selection.scan);
  if (request.range.is_whole() && selection.may_look_up && prefers_look_up(*reader, request.expected_records)) {
    if (!request.records) return std::nullopt;
    // The server refuses a key that its encoding cannot represent. The select then falls back to a scan, and the write
    // traces the refusal to its record.
    std::optional<Partitions> found;
    database.attempt([&] { found = look_up(context, *reader, selection, *request.records, kind); });
    if (found) return Selected{*std::move(found)};
  }
  reader->scan_range(request.range, rows.visitor());
  return Selected{rows.finish(), rows.rows_in_scope()};
}

/// How many addresses of all `parts` come before `address`.
double addresses_before(std::span<const AddressRange> parts, std::int64_t address) {
  double sum = 0;
  for (const auto& [first, last] : parts) {
    if (address <= first) continue;
    sum += 1 + static_cast<double>(static_cast<std::uint64_t>(std::min(address - 1, last)) -
                                   static_cast<std::uint64_t>(first));
  }
  return sum;
}

/// Up to `count` ranges with equal shares of the addresses. The first and the last are open, so that they cover the
/// table whatever its extent.
std::vector<AddressRange> cut_into_ranges(std::span<const AddressRange> parts, std::uint64_t count) {
  const double share = addresses_before(parts, INT64_MAX) / static_cast<double>(count);
  std::vector<AddressRange> ranges(1);
  for (std::uint64_t i = 1; i < count; ++i) {
    std::int64_t first = INT64_MIN;
    for (std::int64_t most = INT64_MAX; first < most;) {
      const std::int64_t middle = std::midpoint(first, most);
      addresses_before(parts, middle) < share* static_cast<double>(i) ? first = middle + 1 : most = middle;
    }
    if (first == ranges.back().first) continue;
    ranges.back().last = first - 1;
    ranges.push_back({first});
  }
  return ranges;
}

/// The choice among stored rows that share a key goes by their order, and must not depend on how they are read.
bool may_shuffle_rows(const Plan& plan) { return !plan.keyless && !plan.multiple_matches && !plan.rules.replays(); }

void append_partitions(Partitions& partitions, const Partitions& more) {
  partitions.resize(std::max(partitions.size(), more.size()));
  for (std::size_t i = 0; i < more.size(); ++i) append_runs(partitions[i], more[i]);
}

}  // namespace

Partitions Selected::closed_first() const {
  Partitions all = closed;
  append_partitions(all, partitions);
  return all;
}

void Selected::add(const Selected& more) {
  append_partitions(partitions, more.partitions);
  append_partitions(closed, more.closed);
  rows = rows.value_or(0) + more.rows.value_or(0);
}

ScanAdvice advise_scan(Database& database, const AdviseScan& request) {
  const Plan& plan = request.plan;
  if (!plan.table.exists || plan.group_size > 0) return {};
  const std::unique_ptr<TableReader> reader = database.reader(selection_of(plan).scan);
  if (plan.may_look_up && prefers_look_up(*reader, request.expected_records)) return {};
  const std::unique_ptr<DigestReader> digests =
      may_shuffle_rows(plan) ? database.digest_reader(selection_of(plan).scan, plan.digested_columns()) : nullptr;
  const std::optional<TableExtent> extent = digests || request.most_readers > 1 ? reader->extent() : std::nullopt;
  if (!extent || extent->rows < request.least_rows || !(extent->keeps_order || may_shuffle_rows(plan))) return {};

  const bool file_is_comparable = request.expected_records >= extent->rows / 3;
  if (file_is_comparable && digests && digests->pays_off()) return {.by_digests = true};
  // An index may find a small scope faster than any number of workers can scan the table.
  if (!file_is_comparable && std::ranges::any_of(plan.columns, &PlanColumn::confines)) return {};
  const std::uint64_t readers = std::min(request.most_readers, extent->rows / request.least_rows);
  std::optional<Snapshot> snapshot = readers > 1 ? database.share_snapshot(plan.table) : std::nullopt;
  if (!snapshot) return {};
  return {false, snapshot, cut_into_ranges(extent->parts, std::min(readers - 1, snapshot->most_joiners) + 1)};
}

Selected scan_range(const StepContext& context, Database& joined, const ScanRange& request) {
  if (!request.range) return {};
  return select_rows(context, joined, {.selection = request.selection, .range = *request.range}, RowKind::Stored)
      .value();
}

std::optional<Selected> select(const StepContext& context, Database& database, const Select& request) {
  std::optional<Selected> selected = select_rows(context, database, request, RowKind::Stored);
  if (!selected || request.selection.closed.empty()) return selected;

  const Selection& current = request.selection;
  Select closed{{.scan = current.scan,
                 .may_look_up = current.may_look_up && !current.scan.partial_index_on && !selected->rows,
                 .seeks_doubles = current.seeks_doubles,
                 .refuses_look_alikes = current.refuses_look_alikes,
                 .fan_out = current.fan_out},
                request.expected_records,
                request.records};
  closed.selection.scan.partial_index_on.reset();
  for (const std::vector<Predicate>& predicates : current.closed) {
    closed.selection.scan.predicates = predicates;
    append_partitions(selected->closed, select_rows(context, database, closed, RowKind::Closed).value().partitions);
  }
  return selected;
}

void scan(ReadableDatabase& database, const ScanSpec& spec, const std::function<void(ScannedRows)>& send) {
  ScopeTest scope(spec, spec.predicates);
  std::uint64_t rows = 0;
  Bytes cells;
  const auto send_batch = [&] {
    send({std::exchange(rows, 0), std::string(cells.view())});
    cells.clear();
  };
  database.scan(spec, [&](std::span<const Value> values, std::string_view) {
    if (!scope.admits(values)) return;
    append_cells(cells, values);
    ++rows;
    if (cells.size() >= kBatchBytes) send_batch();
  });
  if (rows > 0) send_batch();
}

std::vector<std::string> sample(Database& database, const Sample& request) {
  const ScanSpec& spec = request.spec;
  return spec.table.exists ? database.reader(spec)->sample(request.kind)
                           : std::vector<std::string>(spec.columns.size());
}

}  // namespace upsert
