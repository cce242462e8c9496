// A job's loads as work for the driver.
#include "loader/options/job.h"

#include <algorithm>

#include "loader/run/load.h"
#include "loader/run/run.h"

namespace upsert {
namespace {

class JobWork final : public Work {
 public:
  explicit JobWork(const Job& job) : job_(&job) {}

  Acquired acquire(const Context& context, Report& report) override {
    validate(*job_);
    Acquired acquired;
    for (const LoadOptions& load : job_->loads) {
      Files& files = files_.emplace_back(Files{list_parts(load.files, context.sources)});
      LoadReport& reported = report.loads.emplace_back(LoadReport{load.table});
      for (Part& part : files.parts) {
        if (needs_fingerprints(load)) files.fingerprints.push_back(part.fingerprint());
        input_bytes_ += part.size();
        reported.files.push_back(part.name());
        if (part.is_local()) acquired.paths_read.push_back(part.name());
      }
      if (load.rejects) acquired.rejects_paths.push_back(*load.rejects);
    }
    return acquired;
  }

  Transaction::Needs needs() const override {
    return {input_bytes_, std::ranges::any_of(job_->loads, &LoadOptions::create)};
  }

  std::vector<Transaction::TableToLock> start_attempt(Transaction& /*transaction*/) override {
    std::vector<Transaction::TableToLock> wanted;
    wanted.reserve(job_->loads.size());
    for (const LoadOptions& load : job_->loads) {
      wanted.push_back(
          {load.table, load.create, [&](const Table& table) { return lock_for_load(table, load, job_->run); }});
    }
    return wanted;
  }

  std::vector<ScheduledLoad> schedule(std::span<const std::optional<Table>> tables,
                                      const std::set<std::size_t>& failed_starts) const override {
    return order_loads(tables, failed_starts);
  }

  std::unique_ptr<TableRun> plan(Transaction& transaction, const ScheduledLoad& scheduled,
                                 const TableRuns& earlier) override {
    const LoadOptions& options = job_->loads[scheduled.load];
    const Files& files = files_[scheduled.load];
    const auto cascades = [&](const LoadOptions& other) { return other.cascade && &other != &options; };
    auto load = std::make_unique<Load>(transaction, options, files.parts, transaction.report().loads[scheduled.load],
                                       OtherMerges{scheduled.has_children, std::ranges::any_of(job_->loads, cascades)});
    for (const auto& other : earlier) check_disjoint(other->merge().plan(), load->merge().plan());
    load->identify_files(files.parts, files.fingerprints);
    return load;
  }

 private:
  /// A load's files, which every attempt reads anew.
  struct Files {
    std::vector<Part> parts;
    std::vector<std::string> fingerprints;
  };

  /// A log table needs the files' digests, either in this run or when an append's changes file is applied.
  bool needs_fingerprints(const LoadOptions& load) const {
    return job_->run.log_table || (load.rules().appends() && job_->run.records_changes());
  }

  const Job* job_;
  std::vector<Files> files_;
  std::uint64_t input_bytes_ = 0;
};

}  // namespace

Report run_job(const Job& job, const Context& context) {
  JobWork work(job);
  return drive(work, job.run, context);
}

}  // namespace upsert
