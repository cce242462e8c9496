// Running a worker's steps in the test's own process, on rows that are written as text.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "tests/support/database.h"
#include "workers/steps/match.h"
#include "workers/steps/split.h"

namespace upsert::test {

/// A plan for a plain table `t(k integer, v integer)` whose key is `k`. Its rows have no addresses.
Plan two_column_plan(Rules rules = {});

/// The rules of the mode with this name.
Rules rules_of(std::string_view mode);

/// A spool and the steps that need no database. A row is written as its values with `|` between them.
class Steps {
 public:
  Steps();

  const StepContext& context() const { return context_; }

  /// Splits `records` as the bare cells of a file whose first record is on line 2.
  Split split(const Plan& plan, const Rows& records);
  /// Spools `rows` as the select would.
  Partitions stored(const Plan& plan, const Rows& rows);
  Matched match(const Plan& plan, const Split& file, const Partitions& stored) const;
  Matched match(const Plan& plan, const Rows& records, const Rows& stored_rows);

  /// Each row as its kind and its cells, such as `insert 1|2`. A delete shows the cells that it removes.
  Rows show(const SpoolRuns& runs) const;
  /// The deletes, then the updates, then the inserts.
  Rows show(const Changes& changes) const;
  /// Each as `line: message`.
  Rows show_bad_rows(const SpoolRuns& runs) const;

 private:
  Spool spool_;
  StepContext context_;
};

}  // namespace upsert::test
