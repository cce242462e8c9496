#include "loader/run/coordinator.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <ranges>

#include "dialects/common/dialect.h"
#include "loader/options/job.h"
#include "loader/planning/column_names.h"
#include "loader/records/log_table.h"
#include "loader/records/run_files.h"
#include "loader/run/load.h"
#include "loader/run/load_order.h"
#include "sources/output_file.h"

namespace upsert {
namespace {

/// A load's files, which every attempt at the job reads anew.
struct Files {
  std::vector<Part> parts;
  std::vector<std::string> digests;  ///< Only where a log table may want them, now or at an apply.
};

class JobRun {
 public:
  JobRun(Transaction& transaction, const Job& job, std::span<const Files> files, RunFiles& outputs,
         std::set<std::size_t>& failed_starts)
      : transaction_(&transaction), job_(&job), files_(files), outputs_(&outputs), failed_starts_(&failed_starts) {}

  void run() {
    outputs_->start_afresh();
    const std::vector<ScheduledLoad> turns = lock_tables();
    for (const ScheduledLoad& turn : turns) take(turn);
    for (Load& load : std::views::reverse(loads_)) load.write_waiting_deletes();
    finish(turns);
  }

 private:
  std::vector<ScheduledLoad> lock_tables() {
    std::vector<Transaction::Wanted> wanted;
    wanted.reserve(job_->loads.size());
    for (const LoadOptions& load : job_->loads) {
      wanted.push_back(
          {load.table, load.create, [&](const Table& table) { return lock_for_load(table, load, job_->run); }});
    }
    return order_loads(transaction_->lock_and_begin(wanted), *failed_starts_);
  }

  void take(const ScheduledLoad& turn) {
    Load& load = start(turn);
    try {
      load.run();
    } catch (const Failure&) {
      review_order(turn, load);
      throw;
    }
    review_order(turn, load);
  }

  /// Among tables that refer to each other, only the rows can show which must be loaded first.
  void review_order(const ScheduledLoad& turn, const Load& load) {
    if (turn.cycle.empty() || !load.merge().references_were_refused()) return;
    if (!turn.is_last_resort) {
      failed_starts_->insert(turn.load);
      throw RetryableError(RetryPolicy::ReorderLoads,
                           Failure(ErrorKind::Internal, "the loads must go in another order"));
    }
    transaction_->report().notices.push_back(fmt::format(
        "tables {} refer to each other in a cycle, and a foreign key refuses rows whichever is loaded first; "
        "if those rows are right, make one of the keys DEFERRABLE INITIALLY DEFERRED",
        list_of_names(turn.cycle)));
  }

  Load& start(const ScheduledLoad& turn) {
    const Files& files = files_[turn.load];
    const auto cascades = [&](const LoadOptions& other) { return other.cascade && &other != &job_->loads[turn.load]; };
    Load& load =
        loads_.emplace_back(*transaction_, job_->loads[turn.load], files.parts, transaction_->report().loads[turn.load],
                            OtherMerges{turn.has_children, std::ranges::any_of(job_->loads, cascades)});
    for (std::size_t i = 0; i + 1 < loads_.size(); ++i) check_disjoint(loads_[i].merge().plan(), load.merge().plan());
    load.identify_files(files.parts, files.digests);
    return load;
  }

  void finish(std::span<const ScheduledLoad> turns) {
    for (Load& load : loads_) load.merge().verify();
    for (std::size_t i = 0; i < turns.size(); ++i) record(loads_[i], turns[i].load);
    outputs_->publish_changes(*transaction_);  // The log names that file.
    if (job_->run.log_table && job_->run.intent != Intent::Read) {
      LogTable log(*transaction_, *job_->run.log_table);
      for (std::size_t i = 0; i < turns.size(); ++i) {
        log.add(loads_[i].merge().plan(), loads_[i].delivery(), transaction_->report().loads[turns[i].load].counts);
      }
    }
    transaction_->finish([this] { outputs_->publish_rejects(); });
  }

  void record(Load& load, std::size_t index) {
    outputs_->preview(*transaction_, load.merge(), transaction_->report().loads[index]);
    if (std::optional<Recording>& recording = load.recording()) {
      recording->complete();
      outputs_->record({&*recording, &load.made(), job_->loads[index].cascade, load.delivery()});
    }
    // A retry that passes all its files over must not wipe out the first run's rejects.
    if (const std::optional<std::string>& path = job_->loads[index].rejects; path && load.read_files()) {
      load.write_rejects_to(outputs_->add_rejects(*path));
    }
  }

  Transaction* transaction_;
  const Job* job_;
  std::span<const Files> files_;
  RunFiles* outputs_;
  std::set<std::size_t>* failed_starts_;  ///< See order_loads. They last for all attempts.

  std::deque<Load> loads_;
};

void prepare_and_run(const Job& job, const Context& context, Report& report, RunFiles& outputs) {
  validate(job);
  std::vector<Files> files;
  std::vector<std::string> read;
  std::vector<std::string> rejects;
  Transaction::Needs needs{.creates = std::ranges::any_of(job.loads, &LoadOptions::create)};
  for (const LoadOptions& load : job.loads) {
    Files& own = files.emplace_back(Files{list_parts(load.files, context.sources)});
    LoadReport& reported = report.loads.emplace_back(LoadReport{load.table});
    for (Part& part : own.parts) {
      if (job.run.log_table || (load.rules().appends() && job.run.records_changes())) {
        own.digests.push_back(part.fingerprint());
      }
      needs.input_bytes += part.size();
      reported.files.push_back(part.name());
      if (part.is_local()) read.push_back(part.name());
    }
    if (load.rejects) rejects.push_back(*load.rejects);
  }
  outputs.check_paths(read, rejects);
  std::set<std::size_t> failed_starts;
  Transaction::run(job.run, needs, context, report,
                   [&](Transaction& transaction) { JobRun(transaction, job, files, outputs, failed_starts).run(); });
}

}  // namespace

Report run_job(const Job& job, const Context& context) {
  RunFiles outputs(job.run, context);
  return outputs.close(
      report_of(job.run, context, [&](Report& report) { prepare_and_run(job, context, report, outputs); }));
}

}  // namespace upsert
