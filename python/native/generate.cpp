// upsert-python-commands FILE: writes the Python function of each command, with a typed keyword argument and its help
// for each option that the command declares. The build runs it.
#include <fmt/format.h>
#include <fmt/os.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cstdlib>
#include <iostream>
#include <regex>
#include <sstream>

#include "core/base/installation.h"
#include "library/engine_command.h"

namespace upsert {
namespace {

constexpr std::string_view kModuleHead =
    R"("""The commands. The build generates this file from the options' declarations."""

from collections.abc import Callable
from typing import Literal

from upsert._call import Assignments, Database, Path, Sources, Texts, call
from upsert._report import Inspection, Progress, Report
)";

std::string keyword_for(std::string_view option) {
  constexpr std::array<std::string_view, 12> kReserved{"as",     "class", "else", "except", "for",   "from",
                                                       "global", "if",    "in",   "not",    "while", "with"};
  std::string keyword(option);
  std::ranges::replace(keyword, '-', '_');
  return std::ranges::count(kReserved, keyword) > 0 ? keyword + '_' : keyword;
}

/// An option's type follows from what the documentation calls its value.
std::string annotation_for(const Option& option) {
  const std::string value(option.value);
  const bool takes_pairs = value.find('=') != std::string::npos || value.starts_with("CONDITION");
  if (option.form == Option::Form::Repeats) return takes_pairs ? "Assignments" : "Texts";
  if (option.form == Option::Form::Path) return "Path";
  if (value == "DATABASE") return "Database";
  if (value == "N" || value == "YEAR") return "int";
  if (value == "SECONDS") return "float";
  if (value == "SIZE" || value == "N|N%") return "int | str";
  const bool lists_choices = value.front() >= 'a' && value.front() <= 'z';
  return lists_choices ? "Literal[\"" + boost::replace_all_copy(value, "|", "\", \"") + "\"]" : "str";
}

/// `text` as lines of a docstring, with flags spelt as keywords.
std::string docstring_lines(std::string text, std::size_t indent) {
  constexpr std::size_t kWidth = 100;
  static const std::regex flag("--([a-z][a-z-]*)");
  for (std::smatch found; std::regex_search(text, found, flag);) {
    text = fmt::format("{}`{}`{}", found.prefix().str(), keyword_for(found.str(1)), found.suffix().str());
  }
  boost::replace_all(text, "\\", "\\\\");
  std::string lines;
  std::string line(indent, ' ');
  std::istringstream words(text);
  for (std::string word; words >> word; line += word) {
    if (line.size() + word.size() >= kWidth) {
      lines += std::exchange(line, std::string(indent + 4, ' ')) + '\n';
    } else if (line.back() != ' ') {
      line += ' ';
    }
  }
  return lines + line + '\n';
}

std::string function_for(EngineCommand& command) {
  const EngineCommand::Info info = command.info();
  std::string parameters;
  std::string help;
  const auto add = [&](std::string_view name, std::string_view declaration, std::string_view text) {
    parameters += fmt::format("    {}: {},\n", name, declaration);
    help += docstring_lines(fmt::format("{}: {}", name, text), 8);
  };
  if (info.reads_records) {
    add("source", info.several_operands ? "Sources | None = None" : "Sources",
        fmt::format("A path, a frame, a binary file, or an iterable of mappings or of frames.{}",
                    info.several_operands ? " Several in a list are one load." : ""));
  } else if (!info.operand.empty()) {
    add("source", "Path", info.operand_help);
  }
  parameters += "    *,\n";
  for (const Option& option : library_options(command)) {
    const bool is_flag = option.value.empty();
    add(keyword_for(option.name), is_flag ? "bool = False" : annotation_for(option) + " | None = None",
        is_flag ? option.help : fmt::format("({}) {}", option.value, option.help));
  }
  if (std::ranges::count(library_options(command), "dry-run", &Option::name) > 0)
    add("keep_rows", "bool = False", "Keep what the report's `changed_rows` and `rejected_rows` give.");
  add("progress", "Callable[[Progress], object] | None = None",
      "Is called about ten times a second during a long run.");
  return fmt::format(R"(

def {0}(
{1}) -> {2}:
    """{3}.

    Args:
{4}
    Raises:
        Error: The run failed. Nothing was changed, unless its `exit` is 6.
    """
    return call("{0}", locals(), {2})
)",
                     info.name, parameters, info.name == "inspect" ? "Inspection" : "Report", info.summary, help);
}

}  // namespace
}  // namespace upsert

int main(int count, char** values) try {
  if (count != 2) throw std::invalid_argument("usage: upsert-python-commands FILE");
  auto file = fmt::output_file(values[1]);
  file.print("{}\n__version__ = \"{}\"\n", upsert::kModuleHead, upsert::program_version());
  for (const auto& command : upsert::engine_commands()) file.print("{}", upsert::function_for(*command));
  file.close();
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
