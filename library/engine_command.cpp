#include "library/engine_command.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>

#include "formats/registry.h"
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

OptionGroups declare_load_and_run(LoadOptions& load, RunOptions& run) {
  OptionGroups groups = declare_run_options(run);
  groups.back() = with_variables(groups.back(), run);
  const OptionGroups own = declare_load_options(load);
  groups.insert(groups.begin() + 1, own.begin(), own.end());
  return groups;
}

Option declare_exit_code(RunOptions& run) {
  return {"exit-code", "", "Exit with 7 if a row or the schema would change.",
          [&run](const std::string&) { run.exit_code = true; }};
}

/// Reads a job file. The options that are in `run` by now serve for that, and are then applied again to override it.
Job read_job(const std::string& path, const std::vector<std::string>& only, RunOptions& run,
             const std::function<void()>& apply_options) {
  Job job = read_job_file(path, run.variables, !run.database.empty(), only);
  run = job.run;
  apply_options();
  fill_in_database(run);
  job.run = run;
  return job;
}

class LoadFiles final : public EngineCommand {
 public:
  Info info() const override {
    return {.name = "load",
            .summary = "Merge files into a table",
            .operand = "FILE",
            .operand_help =
                "A file, a folder, a glob, ARCHIVE.zip/MEMBER, a URL, or - for standard input. Several are one load.",
            .several_operands = true,
            .reads_records = true};
  }

  OptionGroups options() override { return declare_load_and_run(load_, run_); }

  void prepare(const Operands& operands, const std::function<void()>& apply_options) override {
    load_.files = operands;
    apply_options();
    fill_in_database(run_);
  }

  Result run(const Context& context) override { return run_job({run_, {load_}}, context); }

 private:
  LoadOptions load_;
};

class DiffFilesOrJob final : public EngineCommand {
 public:
  Info info() const override {
    return {.name = "diff",
            .summary = "Show what a load or a job would change, and only read",
            .operand = "FILE",
            .operand_help = "What a load takes, or one job file, whose name ends in .toml.",
            .several_operands = true,
            .reads_records = true};
  }

  OptionGroups options() override {
    OptionGroups groups = declare_load_and_run(load_, run_);
    for (const OptionGroup& group : declare_load_options(load_)) {
      for (Option& option : std::ranges::find(groups, group.title, &OptionGroup::title)->options) watch(option);
    }
    groups.insert(groups.begin() + 1, {"Jobs and scripts", {declare_only(only_), declare_exit_code(run_)}});
    return groups;
  }

  void prepare(const Operands& operands, const std::function<void()>& apply_options) override {
    apply_options();
    is_job_ = std::ranges::any_of(operands, [](const std::string& name) { return ending_of(name) == "toml"; });
    if (is_job_) {
      refuse_to_mix(operands);
      job_ = read_job(operands.front(), only_, run_, apply_options);
    } else {
      if (!only_.empty()) throw setup_error("missing-option"_code, "`only` needs a job file"_msg);
      load_.files = operands;
      fill_in_database(run_);
      job_ = {run_, {load_}};
    }
    job_.run.intent = run_.intent = Intent::Read;
  }

  Result run(const Context& context) override { return run_job(job_, context); }
  bool reads_job_file() const override { return is_job_; }

 private:
  void watch(Option& option) {
    option.set = [this, name = option.name, set = option.set](const std::string& text) {
      load_option_ = name;
      set(text);
    };
  }

  void refuse_to_mix(const Operands& operands) const {
    if (operands.size() > 1) throw setup_error("conflicting-options"_code, "a job file must be given by itself");
    if (load_option_.empty()) return;
    throw setup_error("conflicting-options"_code, option_named(load_option_) + " does not go with a job file",
                      "put it into the job's [[load]]");
  }

  LoadOptions load_;
  std::string_view load_option_;  ///< One of the load's options that has been given, if any.
  std::vector<std::string> only_;
  bool is_job_ = false;
  Job job_;
};

class CopyDatabase final : public EngineCommand {
 public:
  Info info() const override { return {"copy", "Make a database's tables equal to another's"}; }

  OptionGroups options() override {
    OptionGroups groups = declare_copy_options(load_);
    OptionGroup common = declare_common_options(run_);
    common.options.front().help = "The target: a SQLite path, a postgresql:// URL or a libpq string.";
    OptionGroup previews = declare_preview_options(run_);
    const Option diff{"diff", "", "Show what would change, and only read.",
                      [this](const std::string&) { run_.intent = Intent::Read; }};
    previews.options.insert(previews.options.begin(), {diff, declare_exit_code(run_)});
    groups.insert(groups.end(),
                  {common, previews, declare_record_options(run_), without(declare_tuning_options(run_), "writers"),
                   with_variables(declare_sql_options(run_), run_)});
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
    if (run_.exit_code && run_.intent != Intent::Read)
      throw setup_error("missing-option"_code, "`exit-code` needs `diff`"_msg);
    imply_copy_options(load_);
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
    groups.insert(groups.begin(), declare_job_options(run_.variables));
    groups.front().options.push_back(declare_only(only_));
    return groups;
  }

  void prepare(const Operands& operands, const std::function<void()>& apply_options) override {
    apply_options();
    job_ = read_job(operands.front(), only_, run_, apply_options);
  }

  Result run(const Context& context) override { return run_job(job_, context); }
  bool reads_job_file() const override { return true; }

 private:
  Job job_;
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
  commands.push_back(std::make_unique<LoadFiles>());
  commands.push_back(std::make_unique<DiffFilesOrJob>());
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
    std::ranges::copy_if(group.options, std::back_inserter(options), [](const Option& option) {
      return option.name != "json" && option.name != "quiet" && option.name != "exit-code";
    });
  }
  return options;
}

}  // namespace upsert
