// The options that a first look has settled, and those that it must leave to the user.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "loader/options/options.h"

namespace upsert {

/// One use of one of a load's options.
struct OptionUse {
  std::string name;
  std::string value;  ///< Empty for an option that takes none.

  bool operator==(const OptionUse&) const = default;
};

struct OpenQuestion {
  std::string text;
  std::vector<OptionUse> choices;  ///< The possible answers, the likeliest first.
  bool is_assumed = false;         ///< The file was read as if the first choice had been given.
};

class Advice {
 public:
  /// Throws a Failure if one of the `given` settings is wrong.
  explicit Advice(std::span<const OptionUse> given);

  /// The options with which to read the file: those given, those settled and those assumed.
  const LoadOptions& options() const { return options_; }
  /// Grows whenever `options()` changes.
  std::size_t revision() const { return applied_.size(); }
  /// Whether an option of this `name` is among `options()`.
  bool has(std::string_view name) const;

  /// These do nothing the second time.
  void settle(const OptionUse& setting);
  void assume(std::string question, std::vector<OptionUse> choices);

  void ask(std::string question, std::vector<OptionUse> choices);

  /// Those given and those settled.
  const std::vector<OptionUse>& settings() const { return settings_; }
  const std::vector<OpenQuestion>& questions() const { return questions_; }

 private:
  bool apply(const OptionUse& setting);

  LoadOptions options_;
  std::vector<OptionUse> applied_;
  std::vector<OptionUse> settings_;
  std::vector<OpenQuestion> questions_;
};

/// The `[[load]]` of a job file that has these `settings`. Each question is a comment, with its choices below it.
std::string job_text(std::span<const OptionUse> settings, std::span<const OpenQuestion> questions);

/// The same as a line for a shell. The first of the `settings` is the file. `database` may be empty.
std::string command_text(std::span<const OptionUse> settings, const std::string& database);

}  // namespace upsert
