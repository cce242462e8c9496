#include "apps/cli/help.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <utility>

#include "apps/cli/version.h"

namespace upsert {
namespace {

constexpr std::size_t kHelpWidth = 80;
constexpr std::size_t kHelpColumn = 28;

struct Example {
  std::string_view command;
  std::string_view arguments;
};

constexpr std::array kExamples{
    Example{"load", "prices.csv --db shop.db --table prices"},
    Example{"load", "prices.xlsx --db shop.db --table prices --key sku --create"},
    Example{"load", "prices.csv --db shop.db --table prices --mode sync --dry-run"},
    Example{"diff", "prices.csv --db shop.db --table prices"},
    Example{"diff", "prices.csv --db shop.db --table prices --changes plan.jsonl"},
    Example{"copy", "--from-db postgresql://reader@prod/shop --db shop.db"},
    Example{"copy", "--from-db shop.db --db new.db --except 'log_*' --dry-run"},
    Example{"run", "nightly.toml"},
    Example{"run", "nightly.toml --only orders --var day=2026-05-01 --dry-run"},
    Example{"apply", "plan.jsonl --db shop.db --changes done.jsonl"},
    Example{"undo", "done.jsonl --db shop.db"},
    Example{"inspect", "prices.csv"},
    Example{"inspect", "prices.csv --db shop.db --table prices"},
    Example{"export", "--db shop.db --table prices --to prices.xlsx"},
    Example{"serve", "nightly.toml --listen 127.0.0.1:8080"},
};

/// `term`, and beside or below it the words of `meaning`.
std::string help_entry(std::string_view term, std::string_view meaning) {
  std::string text;
  std::string line = fmt::format("  {} ", term);
  if (line.size() >= kHelpColumn) {
    line.back() = '\n';
    text = std::exchange(line, {});
  }
  std::istringstream words{std::string(meaning)};
  for (std::string word; words >> word; line += ' ' + word) {
    if (line.size() + 1 + word.size() > kHelpWidth) text += std::exchange(line, {}) + '\n';
    line.resize(std::max(line.size(), kHelpColumn - 1), ' ');
  }
  return text + line + '\n';
}

std::string help_entry(const Option& option) {
  const std::string alias = option.alias.empty() ? "" : fmt::format(", --{}", option.alias);
  return help_entry(fmt::format("--{}{}{}{}", option.name, alias, option.value.empty() ? "" : " ", option.value),
                    option.form == Option::Form::Repeats ? option.help + " May be repeated." : option.help);
}

std::string example_line(const Example& example) {
  return fmt::format("  upsert {} {}\n", example.command, example.arguments);
}

bool is_basic(std::string_view command, const Option& option) {
  constexpr auto kBasic = std::to_array<std::string_view>({"db", "table", "key", "mode", "create", "dry-run", "to"});
  return std::ranges::count(kBasic, option.name) > 0 || (command == "copy" && option.name == "from-db");
}

}  // namespace

std::string program_help(std::span<const std::unique_ptr<Command>> commands) {
  std::string examples;
  std::string entries;
  for (const std::unique_ptr<Command>& command : commands) {
    const auto* first = std::ranges::find(kExamples, command->info().name, &Example::command);
    if (first != kExamples.end()) examples += example_line(*first);
    entries += help_entry(command->info().name, command->info().summary);
  }
  return fmt::format("{}.\n\nExamples:\n{}\nCommands:\n{}{}{}", program_summary(), examples, entries,
                     help_entry("help COMMAND", "Print a command's examples and options"),
                     help_entry("--version", "Print the version and those of its libraries"));
}

std::string command_help(Command& command) {
  const CommandInfo info = command.info();
  std::string text = fmt::format("{}.\n\nExamples:\n", info.summary);
  for (const Example& example : kExamples) {
    if (example.command == info.name) text += example_line(example);
  }
  if (!info.operand.empty()) {
    text += "\nArguments:\n" +
            help_entry(fmt::format("{}{}", info.operand, info.several_operands ? "..." : ""), info.operand_help);
  }
  std::string basic;
  std::string others;
  for (const OptionGroup& group : command.options()) {
    std::string entries;
    for (const Option& option : group.options) (is_basic(info.name, option) ? basic : entries) += help_entry(option);
    if (!entries.empty()) others += fmt::format("\n{}:\n{}", group.title, entries);
  }
  return text + "\nMost runs need only these:\n" + basic + others;
}

}  // namespace upsert
