// A job's loads as work for the driver.
#include <fmt/format.h>

#include "loader/options/job.h"

#include <algorithm>

#include "core/base/text.h"
#include "loader/options/source_kinds.h"
#include "loader/planning/column_names.h"
#include "loader/planning/id_sources.h"
#include "loader/run/load.h"
#include "loader/run/load_input.h"
#include "loader/run/run.h"

namespace upsert {
namespace {

/// A workbook is named once, however many of its sheets are read.
std::vector<std::string> names_of(std::span<const Part> parts) {
  std::vector<std::string> names(parts.size());
  std::ranges::transform(parts, names.begin(), &Part::name);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

bool looks_up_in(const LoadOptions& load, const Table& table) {
  const std::string own_name = table.name.substr(table.name.find('.') + 1);
  return std::ranges::any_of(load.look_ups, [&](const LookUpOption& each) {
    return each.table == table.id || equal_ignoring_ascii_case(each.table, table.name) ||
           equal_ignoring_ascii_case(each.table, table.schema + '.' + own_name);
  });
}

void note_unwritten_ids(const LoadOptions& load, const TableRuns& earlier, Notices& notices) {
  for (const auto& other : earlier) {
    const Table& table = other->merge().plan().table;
    if (!looks_up_in(load, table) || other->merge().written().rows() == 0) continue;
    notices.push_back(
        {"look-up-before-load"_code,
         fmt::format("a diff writes nothing, so `look-up` sees table {} as it was; `dry-run` would not"_msg,
                     in_quotes(table.name))});
  }
}

class JobWork final : public Work {
 public:
  explicit JobWork(const Job& job) : job_(&job) {
    for (const LoadOptions& load : job.loads) loads_.push_back(with_names_divided(load, std::nullopt));
  }

  Acquired acquire(const Context& context, Report& report) override {
    validate(*job_);
    Acquired acquired;
    Inputs inputs(context.sources);
    for (const LoadOptions& load : loads_) {
      const LoadInput& input = open_input(load, context, inputs, report);
      report.loads.push_back({load.table, names_of(input.parts())});
      for (const Part& part : input.parts()) {
        input_bytes_ += part.size();
        if (!part.storage().path.empty()) acquired.paths_read.push_back(part.storage().path);
        if (is_remote(part.name())) acquired.paths_read.push_back(part.name());
      }
      if (load.rejects) acquired.rejects_paths.push_back(*load.rejects);
    }
    return acquired;
  }

  Transaction::Needs needs() const override {
    return {input_bytes_, std::ranges::any_of(loads_, &LoadOptions::create)};
  }

  std::vector<Transaction::TableToLock> start_attempt(Transaction& transaction) override {
    transaction_ = &transaction;
    std::vector<Transaction::TableToLock> wanted;
    wanted.reserve(loads_.size());
    for (const LoadOptions& load : job_->loads) {
      const auto lock = [&](const Table& table) {
        return lock_for_load(table, with_names_divided(load, table), job_->run);
      };
      wanted.push_back({load.table, load.create, lock});
    }
    return wanted;
  }

  /// Leaves out the loads that have no file to read.
  std::vector<ScheduledLoad> schedule(std::span<const std::optional<Table>> tables,
                                      const std::set<std::size_t>& failed_starts) const override {
    check_own_sources(tables);
    choices_.clear();
    std::vector<std::optional<Table>> busy(tables.size());
    for (std::size_t i = 0; i < tables.size(); ++i) {
      LoadOptions& load = loads_[i] = with_names_divided(job_->loads[i], tables[i]);
      if (load.from_table) load.ignored.clear();  // Those columns were left in the source.
      if (!choices_.emplace_back(inputs_[i].choose(*transaction_, tables[i])).parts.empty()) {
        busy[i] = tables[i].value_or(Table{.id = load.table, .name = load.table});
      }
      if (load.once) transaction_->report().loads[i].files = names_of(choices_[i].parts);
    }
    // A look-up needs the other table's rows just as a foreign key does, also where that table is yet to be made.
    for (std::size_t child = 0; child < busy.size(); ++child) {
      for (const std::optional<Table>& parent : busy) {
        if (busy[child] && parent && looks_up_in(loads_[child], *parent)) busy[child]->parents.push_back(parent->id);
      }
    }
    std::vector<ScheduledLoad> order = order_loads(busy, failed_starts);
    std::erase_if(order, [&](const ScheduledLoad& each) { return choices_[each.load].parts.empty(); });
    return order;
  }

  bool has_input() const override {
    return std::ranges::any_of(choices_, [](const LoadInput::Choice& each) {
      return !each.parts.empty() && std::ranges::any_of(each.delivery.files, &DeliveredFile::is_loaded);
    });
  }

  std::string name_of_load(std::size_t load) const override { return loads_[load].name; }

  std::unique_ptr<TableRun> plan(Transaction& transaction, const ScheduledLoad& scheduled,
                                 const TableRuns& earlier) override {
    const LoadOptions& options = loads_[scheduled.load];
    const LoadInput::Choice& files = choices_[scheduled.load];
    const auto cascades = [&](const LoadOptions& other) { return other.cascade && &other != &options; };
    const auto takes_ids = [&](const LoadOptions& other) { return &other != &options && !other.look_ups.empty(); };
    PlannedLoad planned = plan_load(transaction, options, files.parts, inputs_[scheduled.load].models());
    confine_to_current_versions(transaction, loads_, planned.plan);
    auto load = std::make_unique<Load>(
        transaction, options, files.parts, std::move(planned), transaction.report().loads[scheduled.load],
        OtherMerges{scheduled.has_children, std::ranges::any_of(loads_, cascades),
                    scheduled.has_children && std::ranges::any_of(loads_, takes_ids), merges_of(earlier)});
    if (job_->run.intent == Intent::Read) note_unwritten_ids(options, earlier, transaction.report().notices);
    for (const auto& other : earlier) check_disjoint(other->merge().plan(), load->merge().plan());
    load->identify_files(files.parts, files.delivery);
    return load;
  }

  void drop_idle_remedies(Problem& problem) const override {
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      const std::span<const Part> parts = inputs_[i].parts();
      const auto part = std::ranges::find(parts, problem.file, &Part::name);
      if (part != parts.end())
        problem.hint.keep_to([&](std::string_view option) { return applies_to(option, *part, loads_[i]); });
    }
  }

 private:
  /// A source database is read before the run writes anything, so the run's own tables would arrive stale.
  void check_own_sources(std::span<const std::optional<Table>> tables) const {
    if (std::ranges::none_of(loads_, [](const LoadOptions& load) { return load.from_db.has_value(); })) return;
    const DatabaseIdentity target = transaction_->ask(Identify{});
    for (const LoadInput& input : inputs_) {
      const std::optional<SourceOrigin>& origin = input.origin();
      if (!origin || !origin->database.is_same_as(target)) continue;
      const std::string& name = input.parts().front().name();
      const auto is_source = [&](const std::optional<Table>& table) { return table && table->id == origin->table_id; };
      if (std::ranges::any_of(tables, is_source)) {
        throw setup_error("source-is-loaded"_code,
                          fmt::format("`from-table`: this run loads {}, and would read it as it was before"_msg, name),
                          "read it in a second run");
      }
      if (!origin->may_read_other_tables) continue;
      transaction_->report().notices.push_back(
          {"source-read-before-run"_code, name + " sees the database as it was before this run"});
    }
  }

  const LoadInput& open_input(const LoadOptions& load, const Context& context, Inputs& inputs, Report& report) {
    try {
      const LoadInput& input = inputs_.emplace_back(load, job_->run, context, inputs, report);
      check_options_apply(load, input.parts(), report.notices);
      return input;
    } catch (Failure& failure) {
      if (loads_.size() > 1) failure.name_load(load.name.empty() ? load.table : load.name);
      throw;
    }
  }

  const Job* job_;
  mutable std::vector<LoadOptions> loads_;  ///< The job's, with their lists of names divided as the tables require.
  std::vector<LoadInput> inputs_;
  Transaction* transaction_ = nullptr;              ///< The current attempt's.
  mutable std::vector<LoadInput::Choice> choices_;  ///< The current attempt's, for each load.
  std::uint64_t input_bytes_ = 0;
};

}  // namespace

std::uint64_t share_of_memory(const RunOptions& options, std::size_t runs) {
  const Resources least = Resources::choose(options, 0, false);
  const std::uint64_t memory = least.memory / runs;
  if (Budget::most_workers(memory) < least.workers) {
    throw setup_error("too-little-memory"_code, fmt::format("`memory` is too small for {} runs at once"_msg, runs),
                      "the service needs more of it, or a lower `parallel`"_msg);
  }
  return memory;
}

Report run_job(const Job& job, const Context& context) {
  JobWork work(job);
  return drive(work, job.run, context);
}

}  // namespace upsert
