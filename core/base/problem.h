// Errors and their messages. A bad row is a Problem, passed as a value. A failure of the run is a thrown Failure.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace upsert {

/// Why a run failed. After any kind but `CommitUnknown`, nothing has changed.
enum class ErrorKind : std::uint8_t {
  Internal,       ///< Anything not named below: a full disk, a dead worker, a read-back mismatch.
  Setup,          ///< Wrong options, a wrong job file, a missing table or a missing right.
  BadFile,        ///< The input is cut, is badly encoded, does not fit the table, or has bad rows.
  Guard,          ///< A guard refused a load that looks like a mistake.
  NotReady,       ///< Worth a retry: no file yet, or a busy or unreachable database.
  CommitUnknown,  ///< The commit's outcome could not be learnt.
  Interrupted,    ///< A person cancelled the run.
  Terminated,     ///< The system cancelled the run.
};

/// The stable name of a kind of problem or notice, by which a program tells it from others. It is written where it is
/// raised, as in "no-table"_code, and docs/problems.md lists them all.
struct Code {
  explicit Code() = default;  ///< Being explicit, it keeps a Problem's list of members from leaving the code out.
  explicit Code(std::string_view text) : name(text) {}
  bool operator==(const Code&) const = default;

  std::string name;
};

inline Code operator""_code(const char* name, std::size_t size) { return Code(std::string_view(name, size)); }

/// What a remedy does with one option: `{"whole"}` turns it on, and `{"skip-footer", "1"}` gives it a value.
struct OptionValue {
  enum class Use : std::uint8_t { Give, Choose, LeaveOut };

  std::string name;
  std::optional<std::string> value;  ///< If the user is to choose it, a pattern such as `COLUMN=TEXT`.
  Use use = Use::Give;

  /// The marked name, and the value as a shell would need it.
  std::string text() const;
};

OptionValue any_value(std::string option, std::optional<std::string> pattern = {});
OptionValue left_out(std::string option);

/// One way to mend a problem. It has no `options` if it is for a person to carry out, such as unpacking a file.
struct Remedy {
  std::string text;
  std::vector<OptionValue> options;  ///< To be used together.
};

/// The remedy that `option` is. It takes the first place in `text`, as in "give {} to store {}".
template <typename... Values>
Remedy offer(OptionValue option, fmt::format_string<std::string, Values...> text, Values&&... values) {
  return {fmt::format(text, option.text(), std::forward<Values>(values)...), {std::move(option)}};
}

/// The remedy that several options are together. They take the one place in `text`.
Remedy offer_together(std::vector<OptionValue> options, fmt::format_string<std::string> text);

/// A problem's remedies, of which the user picks one. Text that names an option must come from `offer`.
struct Hint {
  // NOLINTBEGIN(*-explicit-*): a hint is written as a text, a remedy, or a list of those.
  Hint() = default;
  Hint(std::string text);
  Hint(const char* text) : Hint(std::string(text)) {}
  Hint(Remedy remedy) : remedies{std::move(remedy)} {}
  Hint(std::initializer_list<Hint> parts);
  // NOLINTEND(*-explicit-*)

  Hint& operator+=(const Hint& more);
  bool offers(std::string_view option) const;
  /// Drops the remedies that would give an option for which `applies` is false.
  void keep_to(const std::function<bool(std::string_view option)>& applies);
  /// All the remedies in one line, or nothing if there are none.
  std::string text() const;

  std::vector<Remedy> remedies;
};

/// One error: its cause, how to mend it, and where it is. Members that are not known stay empty or 0. The `message` is
/// for people alone, in lower case with names in quotes.
struct Problem {
  Code code;
  std::string message;
  Hint hint;
  std::string file;
  std::uint64_t line = 0;  ///< A physical line, or a workbook's row.
  std::string column;
  std::string cell;  ///< The place in a workbook, such as `Sheet1!E31`.
  std::string load;  ///< The name of its load, in a run of several.
  /// The number of an earlier record, with whose line the message ends. That record may be in another file.
  std::uint64_t cited_record = 0;
  /// How many of the run's problems, listed or not, have this code in this column. It is 0 if they were not counted.
  std::uint64_t alike = 0;
};

/// `problem` as one of `subject`, such as an option whose value has caused it.
Problem about(std::string_view subject, Problem problem);

/// Something that the user should know, and that does not stop the run.
using Notice = Problem;
using Notices = std::vector<Notice>;

/// Ends the run. It always carries at least one problem.
class Failure : public std::exception {
 public:
  Failure(ErrorKind kind, Code code, std::string message, Hint hint = {});
  Failure(ErrorKind kind, Problem problem);
  Failure(ErrorKind kind, std::vector<Problem> problems);

  ErrorKind kind() const { return kind_; }
  const std::vector<Problem>& problems() const { return problems_; }
  const Problem& problem() const { return problems_.front(); }
  const char* what() const noexcept override { return problem().message.c_str(); }

  /// Gives each problem the name of the load that has failed.
  void name_load(const std::string& load);

 private:
  ErrorKind kind_;
  std::vector<Problem> problems_;
};

Failure setup_error(Code code, std::string message, Hint hint = {});
/// A failure that neither the user nor a retry is likely to mend.
Failure internal_error(std::string message);

/// Throws a Failure that reads "cannot `action`: " and then what errno says.
[[noreturn]] void throw_errno(std::string_view action, ErrorKind kind = ErrorKind::Internal);

// A command line, a job file and a program each spell an option differently. A message therefore holds an option's bare
// name between two marks, and `spell_options` later replaces it with the client's spelling.

/// U+FDD0, which Unicode reserves for a program's internal use.
inline constexpr std::string_view kOptionMark = "\xEF\xB7\x90";

template <std::size_t Size>
struct MarkedText {
  consteval MarkedText(const char (&written)[Size]) {  // NOLINT(*-avoid-c-arrays, *-explicit-*): as literals need.
    auto out = text.begin();
    for (const char& c : written) out = std::ranges::copy(c == '`' ? kOptionMark : std::string_view(&c, 1), out).out;
  }
  std::array<char, Size * kOptionMark.size()> text{};
};

/// A message in which each word between backquotes is an option's name: "`once` needs `log-table`"_msg.
template <MarkedText Message>
consteval const char* operator""_msg() {
  return Message.text.data();
}

/// The marked form of an option's `name`, for a name that is not known until the program runs.
std::string option_named(std::string_view name);

/// Gives the client's own spelling of an option's name, such as `--wait` for `wait`.
using OptionSpelling = std::function<std::string(std::string_view name)>;

/// `message` with each marked name replaced by its `spelling`.
std::string spell_options(std::string_view message, const OptionSpelling& spelling);
void spell_options_in(Problem& problem, const OptionSpelling& spelling);

}  // namespace upsert
