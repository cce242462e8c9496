#include "apps/cli/command.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <array>
#include <deque>

#include "apps/cli/version.h"
#include "apps/common/process.h"

namespace upsert {
namespace {

bool is_basic(const Option& option) {
  constexpr auto kBasic = std::to_array<std::string_view>({"db", "table", "key", "mode", "create", "dry-run", "to"});
  return std::ranges::count(kBasic, option.name) > 0;
}

/// One command's part of the parser, and what the command line gave it.
class Subcommand {
 public:
  Subcommand(CLI::App& program, std::unique_ptr<Command> command)
      : command_(std::move(command)), groups_(command_->options()) {
    const CommandInfo info = command_->info();
    parser_ = program.add_subcommand(std::string(info.name), std::string(info.summary));
    if (!info.operand.empty()) {
      parser_->add_option(std::string(info.operand), operands_, std::string(info.operand_help))
          ->required(!info.several_operands)  // An option may take the place of the files.
          ->type_name("")
          ->expected(1, info.several_operands ? -1 : 1)
          ->allow_extra_args(info.several_operands);
    }
    for (const OptionGroup& group : groups_) {
      for (const Option& option : group.options) {
        flags_.emplace_back(&option, is_basic(option) ? add_flag(option)->group("Most runs need only these") : nullptr);
      }
    }
    auto flag = flags_.begin();  // The help lists its groups in the order in which they are first used.
    for (const OptionGroup& group : groups_) {
      for (const Option& option : group.options) {
        if (!is_basic(option)) flag->second = add_flag(option)->group(std::string(group.title));
        ++flag;
      }
    }
  }

  bool was_named() const { return parser_->parsed(); }

  int run() {
    return command_->run(operands_, [this] {
      for (const auto& [option, flag] : flags_) {
        for (const std::string& text : flag->results()) option->apply(option->value.empty() ? "" : text);
      }
    });
  }

 private:
  CLI::Option* add_flag(const Option& option) {
    const std::string names = fmt::format("--{}{}{}", option.name, option.alias.empty() ? "" : ",--", option.alias);
    const std::string& help = option.help;
    if (option.value.empty()) return parser_->add_flag(names, help)->disable_flag_override();
    CLI::Option* flag = parser_->add_option(names, help)->type_name(std::string(option.value));
    return option.form == Option::Form::Repeats ? flag->take_all() : flag->take_last();
  }

  std::unique_ptr<Command> command_;
  OptionGroups groups_;
  CLI::App* parser_;
  std::vector<std::string> operands_;
  std::vector<std::pair<const Option*, const CLI::Option*>> flags_;
};

int parse_and_run(const std::vector<std::string>& arguments) {
  CLI::App program(std::string(program_summary()) + '.', "upsert");
  program.set_version_flag("--version", version_text, "Print the version and those of its libraries");
  program.require_subcommand(1);
  program.get_formatter()->column_width(34);
  std::deque<Subcommand> subcommands;
  auto commands = all_commands();
  // Setting up every command's flags would take a tenth of a small load's time.
  const auto is_other = [&](const auto& each) { return arguments.empty() || each->info().name != arguments.front(); };
  if (!std::ranges::all_of(commands, is_other)) std::erase_if(commands, is_other);
  for (std::unique_ptr<Command>& command : commands) subcommands.emplace_back(program, std::move(command));
  try {
    program.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::Success& request) {
    program.exit(request);
    return EXIT_SUCCESS;
  } catch (const CLI::ParseError& error) {
    const bool is_unknown = program.get_subcommands().empty() && !arguments.empty();
    throw setup_error("bad-option"_code,
                      is_unknown ? fmt::format("there is no command \"{}\"", arguments.front()) : error.what(),
                      "see upsert --help, or upsert COMMAND --help");
  }
  return std::ranges::find_if(subcommands, &Subcommand::was_named)->run();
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
