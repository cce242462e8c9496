#include "loader/export/export.h"

#include <fmt/format.h>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/rows/row.h"
#include "loader/export/destination.h"
#include "loader/planning/planner.h"
#include "sources/output_file.h"

namespace upsert {
namespace {

void validate_export(const ExportOptions& options) {
  if (options.table.empty()) throw setup_error("missing-option"_code, "an export needs `table`"_msg);
  if (options.to.empty()) throw setup_error("missing-option"_code, "an export needs `to`"_msg);
  if (options.partition_by && descriptor_behind(options.to)) {
    throw setup_error("conflicting-options"_code,
                      "`partition-by` needs a folder for `to`, and not standard output"_msg);
  }
  if (options.partition_by && !options.format)
    throw setup_error("missing-option"_code, "`partition-by` needs `format`"_msg);
}

/// All the table's columns, with a scope that means what it does in a load.
ScanSpec plan_export(Transaction& transaction, Table table, const ExportOptions& options) {
  if (table.columns.size() <= (options.partition_by ? 1U : 0U)) {
    throw setup_error("no-column"_code,
                      fmt::format("table {} leaves no column to write in a file", in_quotes(table.name)));
  }
  table.address.clear();  // An export never revisits a row, so it needs no row addresses.
  LoadOptions load{.scope = options.scope, .scope_bounds = options.scope_bounds};
  load.mode.rules.pairing = Pairing::None;  // No key is needed.
  return plan_scope(transaction, std::move(table), load);
}

void export_table(Transaction& transaction, const ExportOptions& options) {
  Report& report = transaction.report();
  transaction.lock_and_begin({{options.table, false, [](const Table&) { return Lock::None; }}});
  const ScanSpec spec = plan_export(transaction, transaction.describe_existing(options.table), options);
  if (spec.table.hides_rows) {
    report.notices.push_back(
        {"hidden-rows"_code, fmt::format("row security may hide rows of table {}", in_quotes(spec.table.name))});
  }
  const auto open = options.partition_by ? open_partitioned_folder : open_single_file;
  const std::unique_ptr<Destination> destination = open(options, spec, transaction);

  ExportReport exported{spec.table.name, shown_name(options.to)};
  transaction.scan(
      spec, [&](std::span<const Value> row) { destination->write(row); },
      [&](std::uint64_t rows) {
        exported.rows = rows;
        transaction.observer().progress(spec.table.name, "reading the table", rows, std::nullopt);
      });
  transaction.finish();  // The snapshot need not outlast the reading.

  destination->publish(exported, report.notices);
  report.exported = std::move(exported);
  report.status = Status::Exported;
}

}  // namespace

Report run_export(const ExportOptions& options, RunOptions run, const Context& context) {
  run.intent = Intent::Read;
  return report_of(run, context, [&](Report& report) {
    validate_export(options);
    Transaction::run(run, {}, context, report, [&](Transaction& transaction) { export_table(transaction, options); });
  });
}

}  // namespace upsert
