// A case for each remedy of each code: a run that is offered it, and what the table holds once it has been followed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/support/database.h"

namespace upsert::test {

struct RemedyCase {
  /// The code, and then each of the remedy's options as `NAME` or `NAME=VALUE`. A value picks one of several remedies,
  /// or is the user's choice where the remedy leaves it open.
  std::string remedy;
  std::string columns;  ///< Of the table `t`, and perhaps more SQL after its closing bracket.
  std::string contents;
  Rows rows;
  std::string flags;  ///< Of the load of `file`; or a whole line, if it does not start with a flag.
  std::string file = "in.csv";
  /// SQL, or lines that start with `upsert`. They are run before the first run, and after the last.
  std::vector<std::string> before;
  std::vector<std::string> after;
  std::optional<Engine> only;
  bool is_locked_at_first = false;
};

std::vector<RemedyCase> remedy_cases();

}  // namespace upsert::test
