#include "loader/merge/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "dialects/common/dialect.h"
#include "loader/merge/id_supply.h"
#include "loader/merge/pending_ids.h"
#include "loader/merge/table_scan.h"
#include "loader/reports/render.h"
#include "workers/steps/new_rows.h"

namespace upsert {
namespace {

/// After this many cells, a file's record count can be estimated well enough to choose between a scan and look-ups.
constexpr std::uint64_t kCellsToEstimateSize = 100'000;

/// A partial index on the current versions guards them although their end is NULL.
bool has_unguarded_null_scope(const Plan& plan) {
  for (std::size_t i = 0; i < plan.columns.size(); ++i) {
    const bool counts = plan.key_index_is_partial ? plan.has_stated_scope(i) : plan.columns[i].scoped;
    if (counts && decode_cell(plan.columns[i].constant).is_null()) return true;
  }
  return false;
}

bool looks_up_in(const PlanColumn& column, const Table& table) {
  return column.id_source && column.id_source->table.name == table.name;
}

bool looks_up_in_itself(const Plan& plan) {
  return std::ranges::any_of(plan.columns, [&](const PlanColumn& each) { return looks_up_in(each, plan.table); });
}

/// Has the plan read each column that a look-up could take for the id.
void read_ids(Plan& plan) {
  for (const Column& column : plan.table.columns) {
    if (!column.readable || !plan.table.is_unique_alone(column) || plan.find_column(column.name)) continue;
    plan.columns.push_back({.column = column, .is_filled = false});
  }
}

/// Adds the plan's settings that depend on the whole run, and not on the load alone.
Plan fit_to_run(Plan plan, bool deletes_wait, bool ids_are_taken, const Budget& budget) {
  if (plan.rules.needs_table() && (ids_are_taken || looks_up_in_itself(plan))) read_ids(plan);
  if (deletes_wait) plan.addresses_are_stable = false;  // Whatever is written before the deletes may move their rows.
  plan.fan_out = {budget.partitions};
  return plan;
}

}  // namespace

Merge::Merge(Transaction& transaction, Plan plan, LoadReport& report, const OtherMerges& others, Limit max_rejects)
    : transaction_(&transaction),
      // A row must stay until the rows that refer to it have been given their new parents.
      deletes_wait_(plan.rules.may_delete() && (others.has_children || plan.table.cascades_to_itself())),
      plan_(fit_to_run(std::move(plan), deletes_wait_, others.takes_its_ids, transaction.pool().budget())),
      report_(&report),
      max_rejects_(std::move(max_rejects)),
      interfered_with_(others.may_overwrite || (others.may_cascade && !plan_.table.parents.empty())),
      ids_are_taken_(others.takes_its_ids),
      proof_(choose_proof(plan_, interfered_with_)),
      lost_ids_(plan_.columns.size()),
      pending_ids_(plan_.columns.size()) {
  for (const Merge* other : others.earlier) {
    avoid_ids_lost_by(*other);
    if (transaction.options().intent == Intent::Read) foresee_ids_added_by(*other);
  }
}

void Merge::foresee_ids_added_by(const Merge& other) {
  for (std::size_t i = 0; i < plan_.columns.size(); ++i) {
    if (!looks_up_in(plan_.columns[i], other.plan_.table)) continue;
    append_runs(pending_ids_[i], find_pending_ids(*transaction_, plan_.columns[i].id_source.value(), other));
  }
}

// Neither kind of row is gone yet: a delete waits for this merge, and a skipped row's id may be a stranger's by now.
void Merge::avoid_ids_lost_by(const Merge& other) {
  Spool& spool = transaction_->pool().spool();
  const bool replays = other.plan_.rules.replays();
  std::vector<Value> values;
  for (std::size_t i = 0; i < plan_.columns.size(); ++i) {
    if (!looks_up_in(plan_.columns[i], other.plan_.table)) continue;
    const std::optional<std::size_t> id = other.plan_.find_column(plan_.columns[i].id_source.value().id.name);
    if (!id) continue;
    SpoolWriter ids(spool);
    for (SpoolReader rows(spool, replays ? other.matched_.skipped_changes : other.matched_.changes.deletes);
         const Row* row = rows.next();) {
      decode_cells(replays ? row->cells : row->before, values);
      if (!(replays && row->is_delete()) && values[*id].has_content()) ids.add({.cells = encode_cell(values[*id])});
    }
    append_runs(lost_ids_[i], ids.finish());
  }
}

void Merge::show_progress(std::string_view doing, std::optional<std::uint64_t> total) {
  transaction_->pool().on_progress([observer = &transaction_->observer(), table = plan_.table.name, doing, total,
                                    done = std::uint64_t{0}](std::uint64_t rows) mutable {
    done += rows;
    observer->progress(table, doing, done,
                       total ? std::optional(static_cast<double>(done) / static_cast<double>(*total)) : std::nullopt);
  });
}

void Merge::split_base(Feed& base) {
  Pool& pool = transaction_->pool();
  pool.on_progress(nullptr);
  base_ = base.split(plan_, pool, [&](std::uint64_t records, double share) {
    pool.check();
    transaction_->observer().progress(plan_.table.name, "reading the base", records, share);
  });
  bad_rows_ = base_.bad_rows;
  if (base_.good_rows > 0 && plan_.leaves_ids_to_table(base_.traits.presence)) {
    throw Failure(ErrorKind::BadFile, "empty-key"_code,
                  "the `base` has records with no id, so it cannot be what the table held"_msg,
                  "give the file as it was exported, before any edit");
  }
  if (!plan_.needs_server()) return;
  const Split converted = transaction_->ask(
      Normalise{plan_, all_runs(base_.partitions), max_traced_refusals(), LostIds(plan_.columns.size()), pending_ids_});
  base_.partitions = converted.partitions;
  append_runs(bad_rows_, converted.bad_rows);
}

void Merge::split_and_select(Feed& feed) {
  Pool& pool = transaction_->pool();
  const bool needs_table = plan_.rules.needs_table();
  TableScan scan(*transaction_, plan_);
  pool.on_progress(nullptr);
  file_ = feed.split(plan_, pool, [&](std::uint64_t records, double share) {
    if (needs_table && (!plan_.may_look_up || records * plan_.columns.size() >= kCellsToEstimateSize)) {
      scan.start(static_cast<std::uint64_t>(static_cast<double>(records) / std::max(share, 1e-9)));
    }
    pool.check();
    transaction_->observer().progress(plan_.table.name, "reading the file", records, share);
  });

  bad_rows_ = file_.bad_rows;
  records_ = feed.records();
  if (plan_.needs_server()) {
    unconverted_ = file_;
    normalise();
  }

  if (needs_table) {
    show_progress("reading the table", std::nullopt);
    table_ = scan.finish(file_.partitions, plan_.leaves_ids_to_table(file_.traits.presence));
  } else {
    table_.partitions.resize(plan_.fan_out.count);
    if (proof_ == Proof::TableSize) table_.rows = transaction_->ask(CountRows{plan_.table});
  }
  report_->rows_before = table_.rows;
  report_->counts_versions = plan_.history.has_value();
}

void Merge::normalise() {
  file_ = unconverted_;
  bad_rows_ = file_.bad_rows;
  const SpoolRuns rows = all_runs(file_.partitions);
  show_progress("converting values", count_rows(rows));
  const Split converted = transaction_->ask(Normalise{plan_, rows, max_traced_refusals(), lost_ids_, pending_ids_});
  file_.gave_up = converted.gave_up;
  file_.partitions = converted.partitions;
  file_.rejects += converted.rejects;
  file_.skipped += converted.skipped;
  file_.unreadable_keys += converted.unreadable_keys;
  append_runs(bad_rows_, converted.bad_rows);
}

// Tracing a refused row takes several statements. A run that must fail needs only enough to show what is wrong.
std::uint64_t Merge::max_traced_refusals() const {
  constexpr std::uint64_t kEnoughToShow = 100;
  return std::max(max_rejects_.most_of(records_), kEnoughToShow);
}

Selected Merge::select_again() {
  show_progress("reading the table", std::nullopt);
  return TableScan(*transaction_, plan_).finish(file_.partitions, plan_.leaves_ids_to_table(file_.traits.presence));
}

Match Merge::request_to_match(bool is_check) const {
  return {
      .plan = plan_, .traits = file_.traits, .lost_ids = lost_ids_, .is_check = is_check, .base_traits = base_.traits};
}

std::vector<Matched> Merge::match_in_all_workers(const Partitions& stored, bool is_check) {
  Pool& pool = transaction_->pool();
  show_progress("matching", count_rows(all_runs(file_.partitions)));
  for (std::size_t worker = 0; worker < pool.size(); ++worker) {
    Match request = request_to_match(is_check);
    for (std::size_t partition = worker; partition < stored.size(); partition += pool.size()) {
      request.records.push_back(file_.partitions[partition]);
      request.stored.push_back(stored[partition]);
      if (plan_.has_base) request.base.push_back(base_.partitions[partition]);
    }
    pool.send(worker, std::move(request));
  }
  std::vector<Matched> results;
  while (results.size() < pool.size()) results.push_back(pool.receive<Match>(results.size()));
  if (plan_.generated_id) results.front().add(match_without_ids(results, is_check), plan_);
  return results;
}

Matched Merge::match_without_ids(const std::vector<Matched>& results, bool is_check) {
  Matched keyed;
  for (const Matched& result : results) keyed.add(result, plan_);
  if (keyed.without_ids.empty()) return {};
  IdSupply ids;
  if (!is_check) {
    const std::size_t id = plan_.generated_id.value().column;
    if (plan_.columns[id].column.is_id)
      greatest_stored_id_ = transaction_->greatest_id(plan_.table, plan_.columns[id].column);
    ids = choose_id_supply(*transaction_, plan_, keyed, greatest_stored_id_);
    if (ids) file_.traits.presence[id] = Presence::Sometimes;
  }
  Pool& pool = transaction_->pool();
  const StepContext context{pool.spool(), pool.budget(), [&](std::uint64_t) { pool.check(); }};
  return match_new_rows(context, request_to_match(is_check), keyed, ids);
}

void Merge::collect_matches() {
  matched_ = {};
  report_->workers.clear();
  for (const Matched& result : match_in_all_workers(table_.closed_first(), false)) {
    report_->workers.push_back({transaction_->pool().pid(report_->workers.size()), result.counts});
    matched_.add(result, plan_);
  }
}

void Merge::match() {
  collect_matches();
  if (looks_up_in_itself(plan_) && !plan_.rules.replays() && !matched_.changes.deletes.empty()) {
    avoid_ids_lost_by(*this);  // Only the match has shown which rows the look-ups must not find.
    normalise();
    table_ = select_again();
    collect_matches();
  }
  const bool adds_nulls =
      matched_.inserts_null_keys || (matched_.counts.inserts > 0 && has_unguarded_null_scope(plan_));
  if (adds_nulls && plan_.rules.needs_table() && transaction_->allows_other_writers(plan_.table.id)) {
    throw RetryableError(RetryPolicy::LockOutWriters, Failure(ErrorKind::NotReady, "other-writer"_code,
                                                              "a unique index does not guard a key with a NULL"));
  }
  append_runs(bad_rows_, matched_.bad_rows);
  unwritten_ = matched_.changes;
  report_->counts = matched_.counts;
  report_->counts.rejects += file_.rejects;
  report_->counts.skipped += file_.skipped;
}

std::vector<Operation> Merge::immediate_operations() const {
  using enum Operation;
  return deletes_wait_ ? std::vector{Update, Insert} : std::vector{Delete, Update, Insert};
}

void Merge::write(const std::vector<Operation>& operations) {
  Changes changes;
  for (const Operation operation : operations) changes[operation] = std::exchange(unwritten_[operation], {});
  if (transaction_->options().intent == Intent::Read) {
    written_.changes += changes;
    if (!plan_.table.parents.empty() || plan_.table.refers_to_itself())
      transaction_->pretended().push_back({plan_.write_spec(file_.traits.presence), changes});
    return;
  }
  show_progress("writing", changes.rows());
  Changes in_file_order;  // Only one writer can keep an order.
  if (transaction_->writers() > 1 && plan_.inserts_in_file_order(file_.traits.presence))
    std::swap(in_file_order.inserts, changes.inserts);
  write_shared(changes, transaction_->writers());
  write_shared(in_file_order, 1);
}

void Merge::write_shared(const Changes& changes, std::size_t writers) {
  if (changes.rows() == 0 || gave_up()) return;
  const bool expects_commit =
      transaction_->options().intent == Intent::Commit && report_->counts.rejects <= max_rejects_.most_of(records_);
  Pool& pool = transaction_->pool();
  for (std::size_t writer = 0; writer < writers; ++writer) {
    pool.send(writer, Write{plan_, file_.traits.presence, changes, matched_.updated_columns,
                            transaction_->allows_other_writers(plan_.table.id), writer, writers, max_traced_refusals(),
                            expects_commit});
  }
  discard_partitions();
  for (std::size_t writer = 0; writer < writers; ++writer) {
    const Written result = pool.receive<Write>(writer);
    written_.changes += result.changes;
    written_.transaction_ended |= result.transaction_ended;
    written_.references_were_refused |= result.references_were_refused;
    written_.gave_up |= result.gave_up;
    written_.writes += result.writes;
    append_runs(bad_rows_, result.bad_rows);
    for (std::size_t partition = 0; partition < result.refused.size(); ++partition) {
      refused_ += report_->counts.reject(result.refused[partition]);
      report_->workers[partition % pool.size()].counts.reject(result.refused[partition]);
    }
  }
}

void Merge::verify() {
  if (table_.rows && plan_.rules.writes_versions()) {  // Such a load counts the current versions.
    report_->rows_after = *table_.rows + report_->counts.inserts + matched_.reopened - report_->counts.deletes;
  } else if (table_.rows) {
    report_->rows_after = *table_.rows + count_rows(written_.changes.inserts) - count_rows(written_.changes.deletes);
  }
  if (transaction_->options().intent == Intent::Read || (written_.changes.rows() == 0 && !interfered_with_)) return;
  const bool has_several_writers = transaction_->writers() > 1;
  switch (proof_) {
    case Proof::ConfirmedCounts: verify_counts(plan_.table, written_.writes, has_several_writers); return;
    case Proof::MatchAgain: match_again(); return;
    case Proof::TableSize: break;
  }
  const auto rows = plan_.rules.appends() ? transaction_->ask(CountRows{plan_.table}) : select_again().rows;
  const std::optional<std::uint64_t> expected = std::exchange(report_->rows_after, rows);
  if (expected == rows) return;
  verify_counts(plan_.table, written_.writes, has_several_writers);
  if (expected && rows) verify_size(plan_.table, *expected, *rows);
}

void Merge::preview(const Changes& changes) const {
  const RunOptions& options = transaction_->options();
  const std::size_t most = std::max(options.show, options.report ? kReportedChanges : 0);
  report_->preview =
      make_preview(transaction_->pool().spool(), plan_, changes, most,
                   transaction_->memory() / transaction_->report().loads.size(), transaction_->report().notices);
}

void Merge::match_again() {
  const Selected now = select_again();
  Matched again;
  for (const Matched& result : match_in_all_workers(now.closed_first(), true)) again.add(result, plan_);
  report_->rows_after = now.rows;
  const std::uint64_t rewritten = verify_second_match(plan_, matched_, again, written_.writes, refused_);
  if (rewritten == 0) return;
  transaction_->report().notices.push_back(
      {"values-rewritten"_code,
       fmt::format(
           "a trigger or a foreign key gave {} of {} other values than the file's, so each run will write them again",
           counted(rewritten, "row"), in_quotes(plan_.table.name)),
       offer(any_value("no-compare", "COLUMN"), "if the table is to keep such a column itself, {} prevents that")});
}

// Freeing the partitions takes a while, so the coordinator does it while the workers write.
void Merge::discard_partitions() {
  const Spool& spool = transaction_->pool().spool();
  spool.discard(all_runs(std::exchange(table_.partitions, {})));
  spool.discard(all_runs(std::exchange(table_.closed, {})));
  // The file's partitions must stay if they are an append's changes, if verification may match them again, or if they
  // hold bad rows.
  if (plan_.rules.needs_table() && proof_ == Proof::ConfirmedCounts && bad_rows_.empty()) {
    spool.discard(all_runs(std::exchange(file_.partitions, {})));
    spool.discard(all_runs(std::exchange(base_.partitions, {})));
  }
}

}  // namespace upsert
