#include "loader/run/driver.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "loader/planning/column_names.h"
#include "loader/records/log_table.h"
#include "loader/run/guard_refusals.h"
#include "loader/run/hooks.h"

namespace upsert {
namespace {

/// One attempt at a run, from the lock to the commit.
class Attempt {
 public:
  /// `failed_starts` lasts for all attempts: see `order_loads`.
  Attempt(Work& work, const Hooks& hooks, Transaction& transaction, RunFiles& outputs,
          std::set<std::size_t>& failed_starts)
      : work_(&work), hooks_(&hooks), transaction_(&transaction), outputs_(&outputs), failed_starts_(&failed_starts) {}

  void run() {
    outputs_->start_afresh();
    const std::vector<ScheduledLoad> schedule = lock();
    const Hooks hooks = work_->has_input() ? *hooks_ : hooks_->passed_over(transaction_->report().notices);
    hooks.run_before(*transaction_);
    GuardRefusals refusals;
    for (const ScheduledLoad& each : schedule) refusals.check([&] { for_load(each, [&] { merge(each); }); });
    refusals.throw_if_any();
    work_->finish_reading(*transaction_, tables_);
    for (std::size_t i = schedule.size(); i-- > 0;) for_load(schedule[i], [&] { tables_[i]->write_waiting_changes(); });
    for (std::size_t i = 0; i < schedule.size(); ++i) for_load(schedule[i], [&] { tables_[i]->merge().verify(); });
    read_back();  // Before the user's SQL, whose writes are not the load's.
    hooks.run_after(*transaction_);
    record();
    transaction_->finish([this] { outputs_->publish_rejects(); });
    renew_statistics();
  }

 private:
  std::vector<ScheduledLoad> lock() {
    std::vector<Transaction::TableToLock> wanted = work_->start_attempt(*transaction_);
    for (Transaction::TableToLock& table : wanted) table.may_be_missing |= hooks_->has_before();  // That may make it.
    return work_->schedule(transaction_->lock_and_begin(wanted), *failed_starts_);
  }

  /// Calls `step`. In a run of several loads, its problems name this one.
  void for_load(const ScheduledLoad& scheduled, const std::function<void()>& step) {
    try {
      step();
    } catch (Failure& failure) {
      const std::vector<LoadReport>& loads = transaction_->report().loads;
      const std::string name = work_->name_of_load(scheduled.load);
      if (loads.size() > 1) failure.name_load(name.empty() ? loads[scheduled.load].table : name);
      throw;
    }
  }

  void merge(const ScheduledLoad& scheduled) {
    TableRun& table = *tables_.emplace_back(work_->plan(*transaction_, scheduled, tables_));
    try {
      table.run();
    } catch (const Failure&) {
      review_order(scheduled, table.merge());
      throw;
    }
    review_order(scheduled, table.merge());
  }

  /// Retries the run in another order if a foreign key refused rows of a load in a cycle. Among tables that refer to
  /// each other, only the rows can show which table must be loaded first.
  void review_order(const ScheduledLoad& scheduled, const Merge& merge) {
    if (scheduled.cycle.empty() || !merge.references_were_refused()) return;
    if (!scheduled.is_last_resort) {
      failed_starts_->insert(scheduled.load);
      throw RetryableError(RetryPolicy::PlanAnew, internal_error("the loads must go in another order"));
    }
    transaction_->report().notices.push_back(
        {"cycle"_code,
         fmt::format(
             "tables {} refer to each other in a cycle, and a foreign key refuses rows whichever is loaded first; "
             "if those rows are right, make one of the keys DEFERRABLE INITIALLY DEFERRED",
             list_of_names(scheduled.cycle))});
  }

  void renew_statistics() {
    if (transaction_->report().status != Status::Committed) return;
    std::map<std::string, std::uint64_t> written;
    for (const auto& each : tables_) written[each->merge().plan().table.id] += each->merge().written().rows();
    for (const auto& each : tables_) {
      const Table& table = each->merge().plan().table;
      if (std::exchange(written[table.id], 0) * 10 > table.estimated_rows) transaction_->renew_statistics(table);
    }
  }

  void read_back() {
    for (const auto& table : tables_) {
      outputs_->preview(table->merge());
      table->record(*outputs_);
    }
    outputs_->share_changes(*transaction_);
  }

  void record() {
    outputs_->publish_changes(*transaction_);  // Before the log rows, which name the changes file.
    const RunOptions& options = transaction_->options();
    if (!options.log_table || options.intent == Intent::Read) return;
    LogTable log(*transaction_, *options.log_table);
    for (const auto& table : tables_)
      log.add(identity_of(table->merge().plan()), table->delivery(), table->merge().report().counts);
  }

  Work* work_;
  const Hooks* hooks_;
  Transaction* transaction_;
  RunFiles* outputs_;
  std::set<std::size_t>* failed_starts_;
  TableRuns tables_;
};

}  // namespace

std::vector<const Merge*> merges_of(const TableRuns& runs) {
  std::vector<const Merge*> merges(runs.size());
  std::ranges::transform(runs, merges.begin(), [](const auto& run) { return &run->merge(); });
  return merges;
}

Report drive(Work& work, const RunOptions& options, const Context& context) {
  RunFiles outputs(options, context);
  return outputs.close(report_of(options, context, [&](Report& report) {
    const Hooks hooks(options, report.notices);
    const Work::Acquired acquired = work.acquire(context, report);
    outputs.check_paths(acquired.paths_read, acquired.rejects_paths);
    std::set<std::size_t> failed_starts;
    Transaction::run(options, work.needs(), context, report, [&](Transaction& transaction) {
      Attempt(work, hooks, transaction, outputs, failed_starts).run();
    });
    for (Problem& problem : report.problems) work.drop_idle_remedies(problem);
  }));
}

}  // namespace upsert
