// The last step of a Merge: proving that the table holds what was written.
#include <fmt/core.h>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "dialects/common/dialect.h"
#include "loader/merge/merge.h"

namespace upsert {
namespace {

constexpr std::string_view kInterferenceHint =
    "a trigger, a rule, a cascade, a generated column or row security drops rows or gives them other keys";

std::size_t slot(Operation operation) { return static_cast<std::size_t>(operation); }

}  // namespace

void Merge::read_back() {
  const std::uint64_t inserted = count_rows(written_.changes.inserts);
  if (table_.rows) report_->rows_after = *table_.rows + inserted - count_rows(written_.changes.deletes);
  if (transaction_->options().intent == Intent::Read || (written_.changes.rows() == 0 && !interfered_with_)) return;
  if (counts_suffice_) {
    check_confirmed_counts();
  } else if (plan_.mode == Mode::Append || (plan_.mode == Mode::Replay && plan_.keyless)) {
    // With no key to match again by, either the database's counts or the table's size must agree.
    const auto rows = plan_.mode == Mode::Append ? transaction_->ask(CountRows{plan_}) : select_with_records().rows;
    const std::optional<std::uint64_t> expected = std::exchange(report_->rows_after, rows);
    if (expected == rows) return;
    check_confirmed_counts();
    if (!plan_.table.counts_may_lie || !expected || !rows) return;
    throw Failure(ErrorKind::Internal,
                  fmt::format("read-back mismatch: view {} has {} where it should have {}", in_quotes(plan_.table.name),
                              counted(*rows, "row"), *expected),
                  std::string(kInterferenceHint));
  } else {
    match_again();
  }
}

void Merge::check_confirmed_counts() const {
  for (const Operation operation : kOperations) {
    const std::uint64_t sent = written_.sent.at(slot(operation));
    const std::uint64_t confirmed = written_.confirmed.at(slot(operation));
    if (sent == confirmed) continue;
    const std::string message = fmt::format("read-back mismatch: table {} took {} of {}", in_quotes(plan_.table.name),
                                            confirmed, counted(sent, name_of(operation)));
    // A further writer's snapshot is later than the select's, so the application may have moved a row in between.
    if (transaction_->writers() > 1)
      throw RetryableError(RetryPolicy::LockOutWriters, Failure(ErrorKind::NotReady, message));
    throw Failure(ErrorKind::Internal, message, std::string(kInterferenceHint));
  }
}

// What the database counts proves nothing here: a trigger may store a row and report none, or report one and store
// another. So the load is matched once more, and must find nothing left to do but what was refused.
void Merge::match_again() {
  const Selected now = select_with_records();
  Matched again;
  for (const Matched& result : match_in_all_workers(now.partitions)) again.add(result, plan_);
  report_->rows_after = now.rows;

  const auto fail = [&](std::uint64_t count, std::string_view what) {
    throw Failure(
        ErrorKind::Internal,
        fmt::format("read-back mismatch in table {}: {} {}", in_quotes(plan_.table.name), counted(count, "row"), what),
        std::string(kInterferenceHint));
  };
  const std::uint64_t replayed_deletes = plan_.mode == Mode::Replay ? count_rows(written_.changes.deletes) : 0;
  const std::uint64_t still_unmatched = matched_.unmatched - report_->counts.inserts + replayed_deletes;
  if (again.unmatched > still_unmatched) {
    fail(again.unmatched - still_unmatched, "of the file cannot be found after the write");
  }
  if (again.counts.deletes > 0) fail(again.counts.deletes, "would remain after being deleted");
  const std::uint64_t twins =
      again.multiple_matches.count - std::min(again.multiple_matches.count, matched_.multiple_matches.count);
  if (twins > 0) fail(twins, "would be there twice");

  const std::uint64_t refused_updates = matched_.counts.changed - report_->counts.changed;
  if (again.counts.changed <= refused_updates) return;
  const std::uint64_t differing = again.counts.changed - refused_updates;
  if (written_.confirmed.at(slot(Operation::Update)) < written_.sent.at(slot(Operation::Update))) {
    fail(differing, "did not take the update");
  }
  transaction_->report().notices.push_back(fmt::format(
      "a trigger or a foreign key of {} gave {} other values than the file's, so each run will write them again; "
      "`no-compare` COLUMN prevents that"_msg,
      in_quotes(plan_.table.name), counted(differing, "row")));
}

}  // namespace upsert
