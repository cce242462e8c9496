#include "loader/cli/load_commands.h"

#include "loader/coordinator.h"
#include "loader/job/declarations.h"
#include "loader/job/job_file.h"

namespace upsert {
namespace {

Exit run_and_print_job(Job& job) {
  default_database(job.run);
  return run_and_print(job.run, [&](Observer& observer) { return run_job(job, observer); });
}

class LoadCommand final : public Command {
 public:
  LoadCommand(std::string_view name, std::string_view summary, Intent intent)
      : name_(name), summary_(summary), job_{{.intent = intent}, {{}}} {}

  CommandInfo info() const override {
    return {name_, summary_, "FILE", "A file, a glob, or - for standard input. Several are one load.", true};
  }

  OptionGroups options() override {
    OptionGroups groups = declare_run_options(job_.run);
    const OptionGroups own = declare_load_options(job_.loads.front());
    groups.insert(groups.begin() + 1, own.begin(), own.end());
    return groups;
  }

  Exit run(const std::vector<std::string>& operands, const std::function<void()>& apply_flags) override {
    apply_flags();
    job_.loads.front().files = operands;
    return run_and_print_job(job_);
  }

 private:
  std::string_view name_;
  std::string_view summary_;
  Job job_;
};

class RunCommand final : public Command {
 public:
  CommandInfo info() const override {
    return {"run", "Run a job file's loads in one transaction", "JOB", "A TOML file. The flags override its own."};
  }

  OptionGroups options() override {
    OptionGroups groups = declare_run_options(job_.run);
    groups.insert(groups.begin(), declare_job_options(variables_));
    return groups;
  }

  Exit run(const std::vector<std::string>& operands, const std::function<void()>& apply_flags) override {
    apply_flags();  // For the variables.
    job_ = read_job_file(operands.front(), variables_, !job_.run.database.empty());
    apply_flags();
    return run_and_print_job(job_);
  }

 private:
  Job job_;
  std::vector<Assignment> variables_;
};

}  // namespace

std::unique_ptr<Command> make_load_command() {
  return std::make_unique<LoadCommand>("load", "Merge files into a table", Intent::Commit);
}

std::unique_ptr<Command> make_diff_command() {
  return std::make_unique<LoadCommand>("diff", "Show what a load would change, and only read", Intent::Read);
}

std::unique_ptr<Command> make_run_command() { return std::make_unique<RunCommand>(); }

}  // namespace upsert
