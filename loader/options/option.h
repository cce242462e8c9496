// An option's one declaration, from which its flag, its key in a job file and its documentation all come.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "loader/options/modes.h"
#include "loader/options/options.h"

namespace upsert {

struct Option {
  enum class Form : std::uint8_t { Single, Repeats, Path };

  std::string_view name;   ///< Without its dashes.
  std::string_view value;  ///< What the documentation calls its value. Empty if it takes none.
  std::string help;
  /// Parses `text` into the options object that was declared. Throws a Failure that says what was expected.
  std::function<void(const std::string& text)> set;
  Form form = Form::Single;  ///< In a job file, a Path is relative to that file.
  std::string_view alias;
  bool is_sql = false;  ///< A job file does not put variables into its text.

  /// As `set`, but a failure names the option.
  void apply(const std::string& text) const;
};

struct OptionGroup {
  std::string_view title;
  std::vector<Option> options;
};

using OptionGroups = std::vector<OptionGroup>;

// Value parsers for `Option::set`. Each throws a Failure of kind Setup that says what was expected.

[[noreturn]] void throw_expected(std::string_view what);

std::uint64_t read_count(const std::string& text, std::uint64_t least = 0, std::uint64_t most = UINT64_MAX);
double read_seconds(const std::string& text);
/// `90s`, `45m`, `26h` or `7d`.
Duration read_duration(const std::string& text);
/// `512M`, `4G` and the like, in powers of 1024.
std::uint64_t read_size(const std::string& text);
Limit read_limit(const std::string& text);
Assignment read_assignment(const std::string& text);
Condition read_condition(const std::string& text);
/// Appends the parts of `a,b,c`. A text in double quotes is one part, whatever it holds.
void read_list(const std::string& text, std::vector<std::string>& list);

template <typename Choice, typename Choices = std::initializer_list<Named<Choice>>>
Choice read_choice(const std::string& text, const Choices& choices) {
  std::string names;
  for (const auto& [name, choice] : choices) {
    if (name == text) return choice;
    names.append(names.empty() ? "one of " : ", ").append(name);
  }
  throw_expected(names);
}

}  // namespace upsert
