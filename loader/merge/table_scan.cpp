#include "loader/merge/table_scan.h"

#include <algorithm>

namespace upsert {
namespace {

constexpr std::size_t kHolder = Transaction::kHolder;

}  // namespace

void TableScan::start(std::uint64_t expected_records) {
  if (std::exchange(has_started_, true)) return;
  const ScanAdvice advice = advise(expected_records);
  by_digests_ = advice.by_digests;
  if (by_digests_) {
    transaction_->pool().send(kHolder, ScanDigests{*plan_});
  } else {
    transaction_->pool().send(
        kHolder,
        Select{.selection = selection_of(*plan_), .expected_records = expected_records, .range = share_ranges(advice)});
  }
}

// Two thirds of the workers read the table. The others split the file, and the readers join them when they are done.
ScanAdvice TableScan::advise(std::uint64_t expected_records) {
  constexpr std::uint64_t kLeastBatches = 5;
  const std::uint64_t readers = (2 * transaction_->pool().size() + 1) / 3;
  const std::uint64_t least_rows = std::min<std::uint64_t>(transaction_->options().batch_size, 10'000) * kLeastBatches;
  if (readers == 1 && expected_records < least_rows) return {};
  return transaction_->ask(AdviseScan{*plan_, expected_records, readers, least_rows});
}

AddressRange TableScan::share_ranges(const ScanAdvice& advice) {
  if (!advice.snapshot) return {};
  Pool& pool = transaction_->pool();
  for (std::size_t worker = 1; worker < advice.ranges.size(); ++worker) {
    pool.send(worker, JoinSnapshot{transaction_->connection(), *advice.snapshot});
  }
  for (std::size_t worker = 1; worker < advice.ranges.size(); ++worker) {
    if (pool.receive<JoinSnapshot>(worker)) helpers_.push_back(worker);
  }
  const bool is_shared = transaction_->ask(ConfirmSnapshot{});
  for (std::size_t i = 0; i < helpers_.size(); ++i) {
    pool.send(helpers_[i], ScanRange{selection_of(*plan_), is_shared ? std::optional(advice.ranges[i]) : std::nullopt});
  }
  return is_shared ? AddressRange{.first = advice.ranges[helpers_.size()].first} : AddressRange{};
}

Selected TableScan::finish(const Partitions& records, bool lack_keys) {
  Pool& pool = transaction_->pool();
  const SpoolRuns runs = all_runs(records);
  start(count_rows(runs));
  if (by_digests_) return stand_in(records);
  std::optional<Selected> own = pool.receive<Select>(kHolder);
  if (!own) {
    Selection selection = selection_of(*plan_);
    selection.may_look_up &= !lack_keys;
    own = transaction_->ask(Select{selection, count_rows(runs), runs});
  }
  if (helpers_.empty()) return own.value();
  Selected all;
  for (const std::size_t helper : helpers_) all.add(pool.receive<ScanRange>(helper));
  all.add(own.value());
  return all;
}

Selected TableScan::stand_in(const Partitions& records) {
  Pool& pool = transaction_->pool();
  const std::size_t shares = std::min(pool.size(), records.size());
  Selected digested;
  const auto digest = [&](std::size_t share) {
    return DigestRecords{transaction_->connection().url, *plan_, all_runs(share_of(records, share, shares))};
  };
  for (Partitions& partitions : pool.share_out(shares, digest)) digested.add({std::move(partitions)});

  const Partitions digests = pool.receive<ScanDigests>(kHolder);
  const auto pair = [&](std::size_t share) {
    return PairDigests{*plan_, share_of(digested.partitions, share, shares), share_of(digests, share, shares)};
  };
  Selected all;
  SpoolRuns unpaired;
  for (const Paired& paired : pool.share_out(shares, pair)) {
    all.add(paired.stored);
    append_runs(unpaired, paired.unpaired);
  }
  all.add(transaction_->ask(Select{.selection = selection_of(*plan_), .unpaired = unpaired}).value());
  return all;
}

}  // namespace upsert
