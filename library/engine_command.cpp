#include "library/engine_command.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>

#include "loader/export/export.h"
#include "loader/options/declarations.h"
#include "loader/options/job.h"
#include "loader/run/run.h"
#include "sources/output_file.h"

namespace upsert {
namespace {

using Operands = std::vector<std::string>;

OptionGroup declare_only_memory(RunOptions& run) {
  OptionGroup tuning = declare_tuning_options(run);
  std::erase_if(tuning.options, [](const Option& option) { return option.name != "memory"; });
  return tuning;
}

/// `report` without the remedies that only another command could take.
Report with_own_remedies(Report report, EngineCommand& command) {
  const std::vector<Option> options = library_options(command);
  for (Problem& problem : report.problems) {
    problem.hint.keep_to([&](std::string_view name) { return std::ranges::count(options, name, &Option::name) > 0; });
  }
  return report;
}

class LoadFiles final : public EngineCommand {
 public:
  explicit LoadFiles(Intent intent) : only_reads_(intent == Intent::Read) { run_.intent = intent; }

  Info info() const override {
    return {.name = only_reads_ ? "diff" : "load",
            .summary = only_reads_ ? "Show what a load would change, and only read" : "Merge files into a table",
            .operand = "FILE",
            .operand_help =
                "A file, a folder, a glob, ARCHIVE.zip/MEMBER, a URL, or - for standard input. Several are one load.",
            .several_operands = true,
            .reads_records = true};
  }

  OptionGroups options() override {
    OptionGroups groups = declare_run_options(run_);
    groups.back() = with_variables(groups.back(), run_);
    const OptionGroups own = declare_load_options(load_);
    groups.insert(groups.begin() + 1, own.begin(), own.end());
    return groups;
  }

  void prepare(const Operands& operands, const std::function<void()>& apply_options) override {
    load_.files = operands;
    apply_options();
    fill_in_database(run_);
  }

  Result run(const Context& context) override { return run_job({run_, {load_}}, context); }

 private:
  bool only_reads_;
  LoadOptions load_;
};

class CopyDatabase final : public EngineCommand {
 public:
  Info info() const override { return {"copy", "Make a database's tables equal to another's"}; }

  OptionGroups options() override {
    OptionGroups groups = declare_copy_options(load_);
    OptionGroup common = declare_common_options(run_);
    common.options.front().help = "The target: a SQLite path, a postgresql:// URL or a libpq string.";
    groups.insert(groups.end(),
                  {common, declare_preview_options(run_), declare_record_options(run_),
                   without(declare_tuning_options(run_), "writers"), with_variables(declare_sql_options(run_), run_)});
    return groups;
  }

  // $UPSERT_DB may well name a database that is not meant to be overwritten.
  void prepare(const Operands& /*operands*/, const std::function<void()>& apply_options) override {
    apply_options();
    if (!load_.from_db)
      throw setup_error("missing-option"_code, "a copy needs a source", offer(any_value("from-db"), "give {}"));
    if (run_.database.empty()) {
      throw setup_error("missing-option"_code, "a copy needs a target, and does not take it from UPSERT_DB",
                        offer(any_value("db"), "give {}"));
    }
    if (load_.from_tables.empty()) load_.from_tables = {"*"};
    load_.mode = {"sync", read_choice<Rules>("sync", kModes)};
    load_.create = load_.add_columns = load_.widen_columns = true;
  }

  Result run(const Context& context) override { return with_own_remedies(run_job({run_, {load_}}, context), *this); }

 private:
  LoadOptions load_;
};

class RunJobFile final : public EngineCommand {
 public:
  Info info() const override {
    return {"run", "Run a job file's loads in one transaction", "JOB",
            "A TOML file. The flags override the keys at its top."};
  }

  OptionGroups options() override {
    OptionGroups groups = declare_run_options(run_);
    groups.insert(groups.begin(), declare_job_options(variables_));
    groups.front().options.push_back(declare_only(only_));
    return groups;
  }

  void prepare(const Operands& operands, const std::function<void()>& apply_options) override {
    apply_options();  // Reading the job file needs `var` and `db`. The second call lets options override the file.
    job_ = read_job_file(operands.front(), variables_, !run_.database.empty(), only_);
    run_ = job_.run;
    apply_options();
    fill_in_database(run_);
    job_.run = run_;
  }

  Result run(const Context& context) override { return run_job(job_, context); }

 private:
  Job job_;
  std::vector<Assignment> variables_;
  std::vector<std::string> only_;
};

class ReplayChanges final : public EngineCommand {
 public:
  explicit ReplayChanges(Direction direction) : replay_{.direction = direction} {}

  Info info() const override {
    if (replay_.direction == Direction::Undo) {
      return {"undo", "Take a load or an apply back", "CHANGES", "The file that its --changes wrote."};
    }
    return {"apply", "Carry out exactly what a preview showed", "CHANGES",
            "The file that the preview's --changes wrote."};
  }

  OptionGroups options() override {
    OptionGroup guards{"Guards",
                       {{"skip-conflicts", "", "Leave the rows that have changed since, and do the rest.",
                         [this](const std::string&) { replay_.skip_conflicts = true; }},
                        declare_cascade(replay_.cascade)}};
    if (replay_.direction == Direction::Undo) {
      guards.options.push_back({"other-database", "", "Allow a database other than the one that the load changed.",
                                [this](const std::string&) { replay_.other_database = true; }});
      guards.options.push_back({"no-compare", "COLUMN", "Do not check this column, and so lose any later edit to it.",
                                [this](const std::string& name) { replay_.not_compared.push_back(name); },
                                Option::Form::Repeats});
    }
    OptionGroups groups{declare_common_options(run_), guards, declare_preview_options(run_),
                        without(declare_tuning_options(run_), "writers")};
    if (replay_.direction == Direction::Apply) groups.push_back(declare_record_options(run_));
    groups.push_back(with_variables(declare_sql_options(run_), run_));
    return groups;
  }

  void prepare(const Operands& operands, const std::function<void()>& apply_options) override {
    apply_options();
    fill_in_database(run_);
    replay_.file = operands.front();
    replay_.run = run_;
  }

  Result run(const Context& context) override { return with_own_remedies(run_replay(replay_, context), *this); }

 private:
  Replay replay_;
};

class InspectFile final : public EngineCommand {
 public:
  Info info() const override {
    return {.name = "inspect",
            .summary = "Show a file's columns and keys, and the job that loads it",
            .operand = "FILE",
            .operand_help = "A file, or - for standard input.",
            .reads_records = true};
  }

  OptionGroups options() override {
    OptionGroups groups = declare_inspect_options(inspect_);
    groups.insert(groups.begin(), without(declare_common_options(run_), "deadline"));
    groups.push_back(declare_only_memory(run_));
    return groups;
  }

  void prepare(const Operands& operands, const std::function<void()>& apply_options) override {
    apply_options();
    inspect_.file = operands.front();
    if (!inspect_.table.empty()) fill_in_database(run_);
  }

  Result run(const Context& context) override { return inspect(inspect_, run_, context); }

 private:
  InspectOptions inspect_;
};

class ExportTable final : public EngineCommand {
 public:
  Info info() const override { return {"export", "Write a table to a file, or to partition folders"}; }

  OptionGroups options() override {
    return {declare_common_options(run_), declare_export_options(export_), declare_only_memory(run_)};
  }

  void prepare(const Operands& /*operands*/, const std::function<void()>& apply_options) override {
    apply_options();
    fill_in_database(run_);
    if (export_.to == "-") export_.to = "/dev/stdout";
    run_.stdout_is_taken = descriptor_behind(export_.to) == STDOUT_FILENO;
  }

  Result run(const Context& context) override { return with_own_remedies(run_export(export_, run_, context), *this); }

 private:
  ExportOptions export_;
};

}  // namespace

void fill_in_database(RunOptions& options) {
  const char* variable = std::getenv("UPSERT_DB");
  if (options.database.empty() && variable != nullptr) options.database = variable;
}

std::vector<std::unique_ptr<EngineCommand>> engine_commands() {
  std::vector<std::unique_ptr<EngineCommand>> commands;
  commands.push_back(std::make_unique<LoadFiles>(Intent::Commit));
  commands.push_back(std::make_unique<LoadFiles>(Intent::Read));
  commands.push_back(std::make_unique<CopyDatabase>());
  commands.push_back(std::make_unique<RunJobFile>());
  commands.push_back(std::make_unique<ReplayChanges>(Direction::Apply));
  commands.push_back(std::make_unique<ReplayChanges>(Direction::Undo));
  commands.push_back(std::make_unique<InspectFile>());
  commands.push_back(std::make_unique<ExportTable>());
  return commands;
}

std::vector<Option> library_options(EngineCommand& command) {
  std::vector<Option> options;
  for (const OptionGroup& group : command.options()) {
    std::ranges::copy_if(group.options, std::back_inserter(options),
                         [](const Option& option) { return option.name != "json" && option.name != "quiet"; });
  }
  return options;
}

}  // namespace upsert
