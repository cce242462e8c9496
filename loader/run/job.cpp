// A job's loads as work for the driver.
#include <fmt/format.h>

#include "loader/options/job.h"

#include <algorithm>
#include <map>

#include "core/base/text.h"
#include "loader/options/source_kinds.h"
#include "loader/planning/column_names.h"
#include "loader/planning/id_sources.h"
#include "loader/run/guards.h"
#include "loader/run/load.h"
#include "loader/run/load_input.h"
#include "loader/run/run.h"
#include "loader/run/source_loads.h"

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

/// The key of a `table` that is to hold a `source` table's rows, if it is not the primary key.
std::vector<std::string> key_for_source(const std::optional<Table>& table, const SourceSchema& source) {
  if (!table) return source.key;
  if (!table->primary_key.empty()) return {};
  const ColumnNames names(*table);
  const auto unique = std::ranges::find_if(table->indexes, &Index::unique);
  if (unique != table->indexes.end() && table->unique_constraints == 1) {
    std::vector<std::string> own;
    for (const std::size_t column : unique->columns) {
      const auto fills_it = [&](const std::string& name) { return names.find(name) == column; };
      if (std::ranges::any_of(source.names, fills_it)) own.push_back(table->columns[column].name);
    }
    if (own.size() == unique->columns.size()) return own;
  }
  const auto is_unfit = [&](const std::string& name) {
    const std::optional<std::size_t> column = names.find(name);
    return column && table->columns[*column].equality == Equality::Unknown;
  };
  return std::ranges::any_of(source.key, is_unfit) ? std::vector<std::string>() : source.key;
}

/// `table` is empty if it is yet to be made.
LoadOptions options_for(const JobLoad& load, const std::optional<Table>& table) {
  LoadOptions options = with_names_divided(load.options, table);
  if (load.copy && options.key.empty() && !options.rules().appends() && !(table && options.history))
    options.key = key_for_source(table, load.copy->schema);
  return options;
}

void refuse_idle_ignores(const JobLoad& load) {
  std::vector<Problem> problems = load.idle_ignores;
  for (Problem& problem : problems) {
    problem.message += ", and this run would make columns, one of which may be that one under another name";
    problem.hint += offer(any_value("ignore"), "give {} only the names that the source has now");
  }
  if (!problems.empty()) throw Failure(ErrorKind::Setup, std::move(problems));
}

class JobWork final : public Work {
 public:
  explicit JobWork(const Job& job) : job_(&job) {}

  Acquired acquire(const Context& context, Report& report) override {
    validate(*job_);
    given_ = expand_and_read_sources(*job_, context, report.notices);
    for (const JobLoad& load : given_) loads_.push_back(with_names_divided(load.options, std::nullopt));
    Acquired acquired;
    Inputs inputs(context.sources);
    for (const LoadOptions& load : loads_) {
      const LoadInput& input = open_input(inputs_.size(), context, inputs, report);
      report.loads.push_back({.table = load.table,
                              .files = names_of(input.parts()),
                              .is_summed = load.mirrors_source && loads_.size() > 1});
      for (const Part& part : input.all_parts()) {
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
    find_own_sources();
    planned_.clear();
    std::vector<Transaction::TableToLock> wanted;
    wanted.reserve(loads_.size());
    for (const JobLoad& load : given_) {
      const auto lock = [&](const Table& table) { return lock_for_load(table, options_for(load, table), job_->run); };
      wanted.push_back({load.options.table, load.options.create, lock});
    }
    return wanted;
  }

  /// Leaves out the loads that have no file to read.
  std::vector<ScheduledLoad> schedule(std::span<const std::optional<Table>> tables,
                                      const std::set<std::size_t>& failed_starts) const override {
    check_own_sources(tables);
    note_tables_gone(*transaction_, *job_, tables);
    choices_.clear();
    has_side_effects_ = std::ranges::any_of(tables, [](const auto& table) { return table && !table->plain; });
    std::vector<std::optional<Table>> busy(tables.size());
    for (std::size_t i = 0; i < tables.size(); ++i) {
      LoadOptions& load = loads_[i] = options_for(given_[i], tables[i]);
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
    const JobLoad& given = given_[scheduled.load];
    LoadOptions& options = loads_[scheduled.load];
    // The user's SQL may have given the table a key of its own.
    if (given.copy && !job_->run.before.empty()) options = options_for(given, transaction.describe(options.table));
    const LoadInput::Choice& files = choices_[scheduled.load];
    const auto cascades = [&](const LoadOptions& other) { return other.cascade && &other != &options; };
    const auto takes_ids = [&](const LoadOptions& other) { return &other != &options && !other.look_ups.empty(); };
    PlannedLoad planned =
        plan_load(transaction, options, files.parts, given.copy ? given.copy->schema : SourceSchema());
    if (!planned.made.definition.columns.empty()) refuse_idle_ignores(given);
    confine_to_current_versions(transaction, loads_, planned.plan);
    auto load = std::make_unique<Load>(
        transaction, options, files.parts, inputs_[scheduled.load].base(), std::move(planned),
        transaction.report().loads[scheduled.load],
        OtherMerges{.has_children = scheduled.has_children,
                    .may_cascade = std::ranges::any_of(loads_, cascades),
                    .may_overwrite = options.mirrors_source && has_side_effects_,
                    .takes_its_ids = scheduled.has_children && std::ranges::any_of(loads_, takes_ids),
                    .earlier = merges_of(earlier)});
    for (const auto& other : earlier) check_disjoint(other->merge().plan(), load->merge().plan());
    load->expect(given.placeholders);
    load->identify_files(files.parts, files.delivery);
    planned_.push_back(scheduled.load);
    return load;
  }

  void finish_reading(Transaction& transaction, const TableRuns& tables) override {
    std::map<std::size_t, std::vector<const Merge*>> of_patterns;
    for (std::size_t i = 0; i < tables.size(); ++i) {
      const JobLoad& load = given_[planned_[i]];
      if (load.options.is_of_pattern) of_patterns[load.stated].push_back(&tables[i]->merge());
    }
    for (const auto& [stated, merges] : of_patterns) {
      LoadOptions options = job_->loads[stated];
      options.is_of_pattern = true;
      try {
        check_max_deletes(options, merges);
      } catch (const Failure&) {
        if (transaction.options().intent == Intent::Commit) throw;
        for (const Merge* merge : merges) merge->preview(merge->matched().changes);
        throw;
      }
    }
  }

  void drop_idle_remedies(Problem& problem) const override {
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      const std::vector<Part> parts = inputs_[i].all_parts();
      const auto part = std::ranges::find(parts, problem.file, &Part::name);
      if (part == parts.end()) continue;
      problem.hint.keep_to([&](std::string_view option) {  // A footer is seldom in the base too.
        return applies_to(option, *part, loads_[i]) && !(loads_[i].base && option == "skip-footer");
      });
    }
  }

 private:
  /// Call it before the locks are taken, which a copy onto itself would take on its source.
  void find_own_sources() {
    own_sources_.clear();
    if (std::ranges::none_of(given_, [](const JobLoad& load) { return load.copy.has_value(); })) return;
    const DatabaseIdentity target = transaction_->ask(Identify{});
    for (const JobLoad& load : given_) {
      if (!load.copy || !load.copy->origin.database.is_same_as(target)) continue;
      if (load.options.mirrors_source)
        throw setup_error("source-is-loaded"_code, "`from-db` and `db` name the same database"_msg);
      own_sources_.push_back(&load);
    }
  }

  /// A source database is read before the run writes anything, so the run's own tables would arrive stale.
  void check_own_sources(std::span<const std::optional<Table>> tables) const {
    for (const JobLoad* load : own_sources_) {
      const SourceOrigin& origin = load->copy->origin;
      const std::string& name = load->copy->part.name();
      const auto is_source = [&](const std::optional<Table>& table) { return table && table->id == origin.table_id; };
      if (std::ranges::any_of(tables, is_source)) {
        throw setup_error("source-is-loaded"_code,
                          fmt::format("`from-table`: this run loads {}, and would read it as it was before"_msg, name),
                          "read it in a second run");
      }
      if (!origin.may_read_other_tables) continue;
      transaction_->report().notices.push_back(
          {"source-read-before-run"_code, name + " sees the database as it was before this run"});
    }
  }

  const LoadInput& open_input(std::size_t index, const Context& context, Inputs& inputs, Report& report) {
    const LoadOptions& load = loads_[index];
    const std::optional<SourceCopy>& copy = given_[index].copy;
    try {
      const LoadInput& input =
          inputs_.emplace_back(load, job_->run, copy ? &copy->part : nullptr, context, inputs, report);
      check_options_apply(load, input.all_parts(), report.notices);
      return input;
    } catch (Failure& failure) {
      if (loads_.size() > 1) failure.name_load(load.label());
      throw;
    }
  }

  const Job* job_;
  std::vector<JobLoad> given_;
  mutable std::vector<LoadOptions> loads_;   ///< The options of those, as they apply to the tables.
  std::vector<const JobLoad*> own_sources_;  ///< The loads that read the target's own database.
  std::vector<std::size_t> planned_;         ///< The current attempt's loads so far, in their order.
  std::vector<LoadInput> inputs_;
  Transaction* transaction_ = nullptr;              ///< The current attempt's.
  mutable std::vector<LoadInput::Choice> choices_;  ///< The current attempt's, for each load.
  mutable bool has_side_effects_ = false;  ///< A write to one of the current attempt's tables may change another.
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
