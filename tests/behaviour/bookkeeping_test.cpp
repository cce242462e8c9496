// Columns that record a load without being part of the comparison.
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class Bookkeeping : public LoadTest {
 protected:
  Bookkeeping() {
    db.execute(R"(create table t(k int primary key, v int, note text, at timestamp);
                  insert into t values (1, 0, 'before', '1999-01-01 01:01:01'), (2, 0, 'before', '1999-01-01 01:01:01'))");
  }

  /// Leaves row 1 as it is, changes row 2 and adds row 3.
  static constexpr std::string_view kPlain = "k,v\n1,0\n2,1\n3,1\n";
  static constexpr std::string_view kWithNotes = "k,v,note\n1,0,sent\n2,1,sent\n3,1,sent\n";
  static constexpr Counts kCounts{.inserts = 1, .changed = 1, .unchanged = 1};
};
ON_BOTH_ENGINES(Bookkeeping);

TEST_P(Bookkeeping, SetIsWrittenOnInsertAndWithARealChange) {
  expect_load(kPlain, "--set 'note=a=b, c'", kCounts);
  expect_rows("select k, note from t", {"1|before", "2|a=b, c", "3|a=b, c"});
}

TEST_P(Bookkeeping, SoIsNoCompare) {
  expect_load(kWithNotes, "--no-compare note", kCounts);
  expect_rows("select k, note from t", {"1|before", "2|sent", "3|sent"});
}

TEST_P(Bookkeeping, StampIsTheRunsStart) {
  const Outcome outcome = load(kPlain, "--stamp at");
  expect_success(outcome, kCounts);
  std::string started = outcome.report().at("/started").substr(0, 19);
  started[10] = ' ';
  expect_rows("select k, substr(cast(at as text), 1, 19) from t",
              {"1|1999-01-01 01:01:01", "2|" + started, "3|" + started});
  expect_load(kPlain, "--stamp at", {.unchanged = 3});
}

TEST_P(Bookkeeping, InsertOnlyTakesTheFilesValueOrAFlags) {
  expect_load(kWithNotes, "--insert-only note --stamp at --insert-only at", kCounts);
  expect_rows("select k, note, cast(at > '2020-01-01' as int) from t", {"1|before|0", "2|before|0", "3|sent|1"});
}

TEST_P(Bookkeeping, AFlagMustFitItsColumn) {
  expect_refusal(kPlain, "--stamp missing", {.exit = 2, .mentions = {"missing"}});
  expect_refusal(kPlain, "--set at=whenever", {.exit = 2, .mentions = {"whenever"}});
  expect_refusal(kPlain, "--no-compare k", {.exit = 2, .mentions = {"--no-compare"}});
}

}  // namespace
}  // namespace upsert::test
