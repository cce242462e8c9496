#include "loader/inspect/advice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "loader/options/declarations.h"
#include "loader/reports/json_output.h"

namespace upsert {
namespace {

const Option* declared_option(const OptionGroups& groups, std::string_view name) {
  for (const OptionGroup& group : groups) {
    const auto option = std::ranges::find(group.options, name, &Option::name);
    if (option != group.options.end()) return &*option;
  }
  return nullptr;
}

/// A JSON string is also a TOML string. `$${` keeps a job from taking `${` for a variable.
std::string toml_string(std::string text) {
  for (std::size_t at = 0; (at = text.find("${", at)) != std::string::npos; at += 3) text.insert(at, "$");
  return serialise(json_text(text));
}

/// Whether each of an option's `settings` is for a column of its own. They are then written as dotted keys, beside
/// which the answer to a question about another column can stand: TOML allows no key twice.
bool are_for_distinct_columns(const std::string& name, std::span<const OptionUse> settings) {
  std::set<std::string> columns;
  return (name == "date-format" || name == "rename") && std::ranges::all_of(settings, [&](const OptionUse& setting) {
           const std::size_t equals = setting.value.rfind('=');
           const std::string column = setting.value.substr(0, equals);
           // A job finds no variables in its keys, so `toml_string` would spoil a name that looks like one.
           return equals != std::string::npos && column.find("${") == std::string::npos &&
                  columns.insert(column).second;
         });
}

/// The lines that give one option all its `settings`.
std::vector<std::string> toml_lines(const OptionGroups& declared, std::span<const OptionUse> settings) {
  const std::string& name = settings.front().name;
  const Option* option = declared_option(declared, name);
  if (option != nullptr && option->value.empty()) return {name + " = true"};
  if (option != nullptr && option->value == "N")
    return {fmt::format("{} = {}", name, read_count(settings.back().value))};
  if (are_for_distinct_columns(name, settings)) {
    std::vector<std::string> lines;
    for (const OptionUse& setting : settings) {
      const std::size_t equals = setting.value.rfind('=');
      lines.push_back(fmt::format("{}.{} = {}", name, toml_string(setting.value.substr(0, equals)),
                                  toml_string(setting.value.substr(equals + 1))));
    }
    return lines;
  }
  std::vector<std::string> values;
  for (const OptionUse& setting : settings) values.push_back(toml_string(setting.value));
  const bool is_list = values.size() > 1 && option != nullptr && option->form == Option::Form::Repeats;
  return {is_list ? fmt::format("{} = [{}]", name, fmt::join(values, ", "))
                  : fmt::format("{} = {}", name, values.back())};
}

}  // namespace

Advice::Advice(std::span<const OptionUse> given) {
  for (const OptionUse& setting : given) settle(setting);
}

bool Advice::has(std::string_view name) const { return std::ranges::count(applied_, name, &OptionUse::name) > 0; }

void Advice::settle(const OptionUse& setting) {
  if (apply(setting)) settings_.push_back(setting);
}

void Advice::assume(std::string question, std::vector<OptionUse> choices) {
  if (apply(choices.front())) questions_.push_back({std::move(question), std::move(choices), true});
}

void Advice::ask(std::string question, std::vector<OptionUse> choices) {
  questions_.push_back({std::move(question), std::move(choices)});
}

bool Advice::apply(const OptionUse& setting) {
  if (std::ranges::count(applied_, setting) > 0) return false;
  const OptionGroups declared = declare_load_options(options_);
  const Option* option = declared_option(declared, setting.name);
  if (option == nullptr) throw setup_error("bad-option"_code, "a load has no option " + in_quotes(setting.name));
  option->apply(setting.value);
  applied_.push_back(setting);
  return true;
}

std::string job_text(std::span<const OptionUse> settings, std::span<const OpenQuestion> questions) {
  LoadOptions unused;
  const OptionGroups declared = declare_load_options(unused);
  std::string text = "[[load]]\n";
  const auto add = [&](std::string_view prefix, const std::vector<std::string>& lines) {
    for (const std::string& line : lines) text += fmt::format("{}{}\n", prefix, printable(line));
  };
  std::set<std::string> written;
  for (const OptionUse& first : settings) {
    if (!written.insert(first.name).second) continue;
    std::vector<OptionUse> uses;
    std::ranges::copy_if(settings, std::back_inserter(uses),
                         [&](const OptionUse& each) { return each.name == first.name; });
    add("", toml_lines(declared, uses));
  }
  for (const OpenQuestion& question : questions) {
    add("# Not settled: ", {question.text});
    for (const OptionUse& choice : question.choices) add("#   ", toml_lines(declared, {&choice, 1}));
  }
  return text;
}

std::string command_text(std::span<const OptionUse> settings, const std::string& database) {
  LoadOptions unused;
  const OptionGroups declared = declare_load_options(unused);
  const std::string& file = settings.front().value;
  std::string text = "upsert load " + shell_word(file.starts_with('-') && file != "-" ? "./" + file : file);
  if (!database.empty()) text += " --db " + shell_word(database);
  for (const auto& [name, value] : settings.subspan(1)) {
    text += " --" + name;
    if (!declared_option(declared, name)->value.empty())
      text += (value.starts_with('-') ? '=' : ' ') + shell_word(value);
  }
  return printable(text);
}

}  // namespace upsert
