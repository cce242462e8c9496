// What can go wrong. A bad row is a Problem, handed around as a value; a failure of the run is a thrown Failure.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

namespace upsert {

/// The process's exit status. All but `Ok` and `Unknown` mean that nothing changed.
enum class Exit : std::uint8_t {
  Ok = 0,
  Failed = 1,    ///< Anything not named below: a full disk, a dead worker, a read-back mismatch.
  Setup = 2,     ///< Flags, the job file, a missing table, a missing right.
  BadFile = 3,   ///< The input is cut, badly encoded, does not fit the table, or has bad rows.
  Guard = 4,     ///< A guard refused.
  NotReady = 5,  ///< Worth a retry: no file yet, or a busy or unreachable database.
  Unknown = 6,   ///< The commit's outcome could not be learnt.
  Interrupted = 130,
  Terminated = 143,
};

/// A cause in lower case with names in quotes, its remedy, and its place. What is not known stays empty or 0.
struct Problem {
  std::string message;
  std::string hint;
  std::string file;
  std::uint64_t line = 0;  ///< A physical line, or a workbook's row.
  std::string column;
  std::string cell;  ///< The place in a workbook, such as `Sheet1!E31`.
};

/// Ends the run with `exit()`. It always carries at least one problem.
class Failure : public std::exception {
 public:
  Failure(Exit exit, std::string message, std::string hint = {});
  Failure(Exit exit, Problem problem);
  Failure(Exit exit, std::vector<Problem> problems);

  Exit exit() const { return exit_; }
  const std::vector<Problem>& problems() const { return problems_; }
  const char* what() const noexcept override { return problems_.front().message.c_str(); }

 private:
  Exit exit_;
  std::vector<Problem> problems_;
};

/// Throws a Failure that reads "cannot `action`: " and then what errno says.
[[noreturn]] void throw_errno(std::string_view action, Exit exit = Exit::Failed);

}  // namespace upsert
