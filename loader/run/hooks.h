// The user's SQL around a run's merges.
#pragma once

#include <string>
#include <vector>

#include "loader/merge/transaction.h"

namespace upsert {

class Hooks {
 public:
  /// Throws a Failure if a statement is unfit, or does not go with the other options. A read-only run passes over the
  /// statements that follow the merges, and says so in `notices`.
  Hooks(const RunOptions& options, Notices& notices);

  bool has_before() const { return !before_.empty(); }

  /// The hooks of a run that has nothing to read, which are none. It says so in `notices`.
  Hooks passed_over(Notices& notices) const;

  void run_before(Transaction& transaction) const;
  /// Runs the statements that follow the merges, and then the checks. A check that returns rows throws a Guard failure.
  void run_after(Transaction& transaction) const;

 private:
  Hooks() = default;

  struct Hook {
    std::string_view option;
    std::string sql;
    UserStatement statement;
  };

  static CheckedRows run(Transaction& transaction, const Hook& hook, StatementUse use);

  std::vector<Hook> before_;
  std::vector<Hook> after_;
  std::vector<Hook> checks_;
};

}  // namespace upsert
