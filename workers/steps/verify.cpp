#include "workers/steps/verify.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "dialects/common/dialect.h"

namespace upsert {
namespace {

constexpr const char* kInterferenceHint =
    "a trigger, a rule, a cascade, a generated column or row security drops rows or gives them other keys";

/// A generated column in a key or a scope may get a value that differs from the file's.
bool is_generated(const PlanColumn& column) { return column.column.generated; }

std::uint64_t excess(std::uint64_t found, std::uint64_t allowed) { return found - std::min(found, allowed); }

}  // namespace

Proof choose_proof(const Plan& plan, bool others_may_interfere) {
  if (plan.table.plain && !others_may_interfere && std::ranges::none_of(plan.columns, is_generated)) {
    return Proof::ConfirmedCounts;
  }
  return plan.rules.appends() || (plan.rules.replays() && plan.keyless) ? Proof::TableSize : Proof::MatchAgain;
}

void verify_counts(const Table& table, const Writes& writes, bool has_several_writers) {
  for (const Operation operation : kOperations) {
    const auto [sent, confirmed] = writes[operation];
    if (sent == confirmed) continue;
    const std::string message = fmt::format("read-back mismatch: table {} took {} of {}", in_quotes(table.name),
                                            confirmed, counted(sent, name_of(operation)));
    if (has_several_writers)
      throw RetryableError(RetryPolicy::LockOutWriters, Failure(ErrorKind::NotReady, "other-writer"_code, message));
    throw Failure(ErrorKind::Internal, "read-back-mismatch"_code, message, kInterferenceHint);
  }
}

void verify_size(const Table& table, std::uint64_t expected_rows, std::uint64_t found_rows) {
  if (!table.counts_may_lie || expected_rows == found_rows) return;
  throw Failure(ErrorKind::Internal, "read-back-mismatch"_code,
                fmt::format("read-back mismatch: view {} has {} where it should have {}", in_quotes(table.name),
                            counted(found_rows, "row"), expected_rows),
                kInterferenceHint);
}

std::uint64_t verify_second_match(const Plan& plan, const Matched& first, const Matched& again, const Writes& writes,
                                  const RefusedRecords& refused) {
  const auto require_none = [&](std::uint64_t rows, std::string_view what) {
    if (rows == 0) return;
    throw Failure(
        ErrorKind::Internal, "read-back-mismatch"_code,
        fmt::format("read-back mismatch in table {}: {} {}", in_quotes(plan.table.name), counted(rows, "row"), what),
        kInterferenceHint);
  };
  const std::uint64_t inserted = first.counts.inserts - refused.inserts;
  const std::uint64_t replayed_deletes = plan.rules.replays() ? writes[Operation::Delete].sent : 0;
  require_none(excess(again.unmatched, first.unmatched - inserted + replayed_deletes),
               "of the file cannot be found after the write");
  require_none(excess(again.counts.deletes, refused.markers), "would remain after being deleted");
  require_none(excess(again.multiple_matches.count, first.multiple_matches.count), "would be there twice");

  const std::uint64_t differing = excess(again.counts.changed, refused.updates);
  const Writes::Tally& updates = writes[Operation::Update];
  if (updates.confirmed < updates.sent) require_none(differing, "did not take the update");
  return differing;
}

}  // namespace upsert
