#include "apps/cli/command.h"

#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "apps/cli/help.h"
#include "apps/cli/version.h"
#include "apps/common/process.h"
#include "apps/common/terminal.h"
#include "core/base/nearest_name.h"
#include "core/base/text.h"

namespace upsert {
namespace {

/// Reads one command's flags and arguments.
class CommandParser {
 public:
  explicit CommandParser(Command& command) : command_(&command), groups_(command.options()) {
    const CommandInfo info = command.info();
    if (!info.operand.empty()) {
      parser_.add_option(std::string(info.operand), operands_)
          ->required(!info.several_operands)  // An option may take the place of the files.
          ->expected(1, info.several_operands ? -1 : 1)
          ->allow_extra_args(info.several_operands);
    }
    for (const OptionGroup& group : groups_) {
      for (const Option& option : group.options) flags_.emplace_back(&option, add_flag(option));
    }
  }

  int run(std::span<const std::string> arguments) {
    try {
      parser_.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::CallForHelp&) {
      print(STDOUT_FILENO, command_help(*command_));
      return EXIT_SUCCESS;
    } catch (const CLI::ParseError& error) {
      refuse_arguments(error);
    }
    return command_->run(operands_, [this] {
      for (const auto& [option, flag] : flags_) {
        for (const std::string& text : flag->results()) option->apply(option->value.empty() ? "" : text);
      }
    });
  }

 private:
  CLI::Option* add_flag(const Option& option) {
    const std::string names = fmt::format("--{}{}{}", option.name, option.alias.empty() ? "" : ",--", option.alias);
    if (option.value.empty()) return parser_.add_flag(names)->disable_flag_override();
    CLI::Option* flag = parser_.add_option(names)->type_name(std::string(option.value));
    return option.form == Option::Form::Repeats ? flag->take_all() : flag->take_last();
  }

  [[noreturn]] void refuse_arguments(const CLI::ParseError& error) const {
    const std::string_view name = command_->info().name;
    const Hint help = fmt::format("see upsert help {}", name);
    for (const std::string& unknown : parser_.remaining()) {
      if (!unknown.starts_with("--") || unknown == "--") continue;
      const std::string flag = unknown.substr(0, unknown.find('='));
      std::vector<std::string> known;
      known.reserve(flags_.size());
      for (const auto& each : flags_) known.push_back(as_flag(each.first->name));
      throw setup_error("bad-option"_code, fmt::format("{} has no flag {}", name, in_quotes(flag)),
                        {hint_at_nearest(flag, known), help});
    }
    throw setup_error("bad-option"_code, error.what(), help);
  }

  Command* command_;
  OptionGroups groups_;
  CLI::App parser_;
  std::vector<std::string> operands_;
  std::vector<std::pair<const Option*, const CLI::Option*>> flags_;
};

Command& find_command(std::span<const std::unique_ptr<Command>> commands, const std::string& name) {
  std::vector<std::string> names;
  for (const std::unique_ptr<Command>& command : commands) {
    if (names.emplace_back(command->info().name) == name) return *command;
  }
  throw setup_error("bad-option"_code, "there is no command " + in_quotes(name),
                    {hint_at_nearest(name, names), "see upsert help"});
}

int parse_and_run(std::span<const std::string> arguments) {
  if (arguments.empty()) throw setup_error("missing-option"_code, "a command is needed", "see upsert help");
  const std::vector<std::unique_ptr<Command>> commands = all_commands();
  const std::string& first = arguments.front();
  if (first == "--version") {
    print(STDOUT_FILENO, version_text() + '\n');
  } else if (first == "help" || first == "--help" || first == "-h") {
    print(STDOUT_FILENO,
          arguments.size() > 1 ? command_help(find_command(commands, arguments[1])) : program_help(commands));
  } else {
    return CommandParser(find_command(commands, first)).run(arguments.subspan(1));
  }
  return EXIT_SUCCESS;
}

}  // namespace

int run_command_line(const std::vector<std::string>& arguments) {
  Report report;
  try {
    return parse_and_run(arguments);
  } catch (const std::exception&) {
    report.fail_with_current_exception();
  }
  report.spell_options(as_flag);
  print_report(report, {.json = std::ranges::find(arguments, "--json") != arguments.end()});
  return exit_status(report.error);
}

}  // namespace upsert
