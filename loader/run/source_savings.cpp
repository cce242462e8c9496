#include "loader/run/source_savings.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "loader/planning/column_names.h"
#include "loader/run/saving_plan.h"

namespace upsert {
namespace {

/// Fewer rows than this cross a link sooner than the round trips that digests take.
constexpr std::uint64_t kLeastRowsToDigest = 5000;
/// A partition of so many rows is paired in the processor's cache.
constexpr std::uint64_t kRowsPerPartition = 8192;

}  // namespace

void Placeholders::check(const Merge& merge) const {
  if (count == 0) return;
  const std::optional<std::size_t> tracked = merge.plan().find_column(column);
  std::vector<Value> before;
  std::vector<Value> after;
  for (const Operation operation : {Operation::Insert, Operation::Update}) {
    for (SpoolReader changes(merge.spool(), merge.matched().changes[operation]); const Row* change = changes.next();) {
      if (change->record == 0 || change->line > count || change->is_delete()) continue;
      decode_cells(change->before, before);
      decode_cells(change->cells, after);
      if (tracked && !before.empty() && before[*tracked] == after[*tracked]) continue;
      throw Failure(ErrorKind::NotReady, "tracked-row-changed"_code,
                    fmt::format("the row with {} of table {} is no longer as it was when the source was read",
                                describe_key(merge.plan(), change->cells), in_quotes(merge.plan().table.name)),
                    {"try again", offer(left_out("tracked-by"), "if the run's own SQL changes it, leave out {}")});
    }
  }
}

Placeholders SourceSavings::spare_rows(const ScanSpec& spec, const LoadOptions& load, const TargetFinder& target) {
  if (load.from_query || load.rules().appends()) return {};
  if (can_track(spec, load)) {
    const std::optional<Saving> saving = target() ? plan_tracking(spec, load, *target()) : std::nullopt;
    if (!saving) return {};
    const std::uint64_t rows = std::max(spec.table.estimated_rows, target()->estimated_rows);
    return {carry_out(*saving, rows).value_or(0), saving->readings.back().column.name};
  }
  // Which of a key's records is loaded depends on their order, which a saving does not keep.
  const std::uint64_t rows = load.expects_repeats() ? 0 : rows_to_digest(spec);
  if (rows < kLeastRowsToDigest || !target()) return {};
  if (const std::optional<Saving> saving = plan_digests(spec, load, *target())) carry_out(*saving, rows);
  return {};
}

bool SourceSavings::can_track(const ScanSpec& spec, const LoadOptions& load) {
  if (!load.tracked_by) return false;
  const bool has_column = tracked_column(spec, load).has_value();
  is_column_met_[*load.tracked_by] |= has_column;
  const bool has_key = !key_to_fetch_by(spec).empty();
  if (has_column && !has_key) keyless_.push_back(spec.table.name);
  return has_column && has_key;
}

std::uint64_t SourceSavings::rows_to_digest(const ScanSpec& spec) {
  const std::uint64_t estimate = spec.table.estimated_rows;  // It is also 0 if the table has never been analysed.
  if (estimate > 0 && estimate < kLeastRowsToDigest) return 0;
  std::uint64_t rows = 0;
  blame_source("from-db", [&] {
    Transaction& source = source_->transaction();
    if (!has_slow_link_) has_slow_link_ = source.ask(MeasureLink{});
    if (*has_slow_link_) rows = source.ask(AdviseDigests{spec});
  });
  return rows;
}

/// Returns the number of rows that were spared, or nothing if the table is to be read in the plain way after all.
std::optional<std::uint64_t> SourceSavings::carry_out(Saving saving, std::uint64_t rows) {
  Transaction& source = source_->transaction();
  Pool& pool = source.pool();
  saving.source_url = source.connection().url;
  saving.fan_out = {std::min<std::uint64_t>(rows / kRowsPerPartition + 1, Budget::kMostPieces)};
  const ConnectionSettings settings{.url = run_->database, .intent = Intent::Read, .wait_seconds = run_->wait_seconds};
  std::optional<std::uint64_t> spared;
  blame_source("from-db", [&] {
    pool.on_progress(nullptr);
    pool.send(pool.size() - 1, ScanTargetMarks{settings, saving});
    const Partitions marks = source.ask(ScanSourceMarks{saving});
    const std::optional<Partitions> known = pool.receive<ScanTargetMarks>(pool.size() - 1);
    if (!known) return;
    const std::size_t shares = std::min(pool.size(), marks.size());
    const auto pair = [&](std::size_t share) {
      return PairMarks{saving, share_of(*known, share, shares), share_of(marks, share, shares)};
    };
    PairedMarks all;
    for (const PairedMarks& paired : pool.share_out(shares, pair)) {
      append_runs(all.spared, paired.spared);
      append_runs(all.wanted, paired.wanted);
    }
    // A plain scan is faster than asking for every row by itself.
    if (!all.spared.empty() && source.ask(FetchWanted{saving, all})) spared = count_rows(all.spared);
  });
  return spared;
}

void SourceSavings::add_notices(Notices& notices) const {
  for (const auto& [name, is_met] : is_column_met_) {
    if (is_met) continue;
    notices.push_back(
        {"idle-option"_code,
         fmt::format("`tracked-by` has no effect, since no table that is read has a column {}"_msg, in_quotes(name))});
  }
  if (keyless_.empty()) return;
  notices.push_back(
      {"idle-option"_code, fmt::format("`tracked-by` has no effect on these, which have no key in the source: {}"_msg,
                                       list_of_names(keyless_))});
}

}  // namespace upsert
