#include "workers/steps/digests.h"

#include "core/rows/literals.h"
#include "dialects/registry.h"
#include "workers/steps/key_index.h"
#include "workers/steps/partitions.h"
#include "workers/steps/stored_rows.h"

namespace upsert {
namespace {

Row digest_row(std::string_view digest, std::string_view cells) {
  return {.hash = static_cast<std::uint32_t>(hash_bytes(digest)), .key = digest, .cells = cells};
}

}  // namespace

Partitions scan_digests(const StepContext& context, Database& database, const ScanDigests& request) {
  Partitioner partitioner(context.spool, request.plan.fan_out);
  ProgressMeter meter(context);
  Bytes cells;
  database.digest_reader(selection_of(request.plan).scan, request.plan.digested_columns())
      ->scan([&](std::string_view digest, std::span<const Value> others, std::string_view address) {
        Row row = digest_row(digest, encode_cells(cells, others));
        row.address = address;
        partitioner.add(row);
        meter.tick();
      });
  return partitioner.finish();
}

Partitions digest_records(const StepContext& context, const DigestRecords& request) {
  const std::unique_ptr<RowDigester> digester =
      make_digester(request.url, request.plan.scan_spec(), request.plan.digested_columns());
  Partitioner partitioner(context.spool, request.plan.fan_out);
  std::vector<Value> values;
  std::vector<Literal> literals;
  Bytes cells;
  for (SpoolReader records(context.spool, request.records); const Row* record = records.next();) {
    decode_literals(*record, literals);
    const auto is_bad = [](const Literal& literal) { return !literal.problem.empty(); };
    if (record->kind != RowKind::Record || std::ranges::any_of(literals, is_bad)) continue;
    decode_cells(record->cells, values);
    values.resize(request.plan.columns.size());
    const std::string_view digest = digester->digest(values);
    partitioner.add(digest_row(digest, encode_cells(cells, values)));
  }
  return partitioner.finish();
}

Paired pair_digests(const StepContext& context, const PairDigests& request) {
  const Plan& plan = request.plan;
  const Selection selection = selection_of(plan);
  const std::vector<std::size_t> digested = plan.digested_columns();
  StoredRows stored(context, selection);
  SpoolWriter unpaired(context.spool);
  KeyIndex<> index(context.budget.partition);
  std::vector<Value> values;
  const auto stand_in = [&](const Row& record, const Row& digest) {
    decode_cells(record.cells, values);
    const char* other = digest.cells.data();
    for (std::size_t i = 0, next = 0; i < values.size(); ++i) {
      if (next < digested.size() && digested[next] == i) {
        ++next;
      } else {
        other = read_cell(other, values[i]);
      }
    }
    if (const Row* row = stored.make(values, digest.address)) stored.add(*row);
  };
  for_each_pair(
      context, {plan, {}, request.records, request.digests}, [&](const SpoolRuns& records, const SpoolRuns& digests) {
        index.reset(records);
        index.insert_each(SpoolReader(context.spool, records), [](const Row&, KeyIndex<>::Entry&, bool) {});
        index.find_each(SpoolReader(context.spool, digests), [&](const Row& digest, const KeyIndex<>::Entry* entry) {
          entry != nullptr ? stand_in(index.row(*entry), digest) : unpaired.add({.address = digest.address});
        });
      });
  context.spool.discard(all_runs(request.records));
  context.spool.discard(all_runs(request.digests));
  return {{stored.finish(), stored.rows_in_scope()}, unpaired.finish()};
}

}  // namespace upsert
