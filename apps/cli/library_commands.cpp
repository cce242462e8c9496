// The library's commands as the command line offers them: with a progress display, signals, and printed results.
#include "apps/cli/command.h"

#include <fmt/format.h>
#include <unistd.h>

#include "apps/common/process.h"
#include "apps/common/terminal.h"
#include "loader/options/declarations.h"
#include "loader/reports/json_output.h"

namespace upsert {
namespace {

/// Remedies name a load's options as flags, which a command with a job file does not take, so this hint points to the
/// job file's keys.
std::string hint_at_job_keys(const Report& report) {
  LoadOptions unused;
  for (const OptionGroup& group : declare_load_options(unused)) {
    for (const Option& option : group.options) {
      const auto offers = [&](const Problem& problem) { return problem.hint.offers(option.name); };
      if (std::ranges::none_of(report.problems, offers)) continue;
      return fmt::format("in a job, a flag such as --{0} goes into the [[load]] as a key: {0} = {1}", option.name,
                         option.value.empty() ? "true" : "...");
    }
  }
  return {};
}

std::unique_ptr<Observer> make_observer(const RunOptions& options) {
  return options.json || options.quiet ? std::make_unique<Observer>() : std::make_unique<ProgressDisplay>();
}

class PrintedCommand final : public Command {
 public:
  explicit PrintedCommand(std::unique_ptr<EngineCommand> command) : command_(std::move(command)) {}

  CommandInfo info() const override { return command_->info(); }
  OptionGroups options() override { return command_->options(); }

  int run(const std::vector<std::string>& operands, const std::function<void()>& apply_flags) override {
    command_->prepare(operands, apply_flags);
    const RunOptions& options = command_->run_options();
    EngineCommand::Result result = command_->run(make_context(*make_observer(options)));
    if (const auto* inspection = std::get_if<Inspection>(&result)) {
      print(STDOUT_FILENO,
            options.json ? serialise(inspection_json(*inspection)) + '\n' : inspection_text(*inspection));
      return EXIT_SUCCESS;
    }
    auto& report = std::get<Report>(result);
    report.signals_changes = options.exit_code;
    if (command_->reads_job_file()) report.closing_hint = hint_at_job_keys(report);
    print_report(report, options);
    return exit_status(report);
  }

 private:
  std::unique_ptr<EngineCommand> command_;
};

}  // namespace

std::unique_ptr<Command> make_printed_command(std::unique_ptr<EngineCommand> command) {
  return std::make_unique<PrintedCommand>(std::move(command));
}

}  // namespace upsert
