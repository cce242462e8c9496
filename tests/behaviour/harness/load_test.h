// The fixture of the black-box tests. They load a file into the table `t` through the real executable.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/database.h"
#include "tests/support/upsert.h"

namespace upsert::test {

/// The caller's line, so that a failure points at the test and not at a helper.
using Where = std::source_location;
using Texts = std::vector<std::string>;

struct Refusal {
  int exit;
  std::vector<std::int64_t> lines;  ///< Of the problems, in order. Not checked if empty.
  Texts mentions;
};

/// `pattern` once for each number from `first` to `last`, with `{0}` standing for it.
std::string for_numbers(int first, int last, std::string_view pattern);
/// A query for the numbers from 1 to `last`, in a column `n`.
std::string numbers_to(int last);

void expect_mentions(const std::string& text, const Texts& mentions, Where where = Where::current());
void expect_success(const Outcome& outcome, const Counts& counts, Where where = Where::current());
void expect_failure(const Outcome& outcome, const Refusal& refusal, Where where = Where::current());

class LoadTest : public DatabaseTest {
 protected:
  LoadTest();
  /// However the runs ended, they have left nothing in the spool's folder.
  void TearDown() override;

  /// Starts `upsert LINE --db URL` in `folder`.
  Process start(const std::string& line) const;
  Outcome run(const std::string& line) const;
  /// Writes `contents` to `file` and returns the line that loads it into `table`, with `--json`.
  std::string loading(std::string_view contents, const std::string& flags = "") const;
  Outcome load(std::string_view contents, const std::string& flags = "") const { return run(loading(contents, flags)); }

  /// Holds a load to its promises: `diff` and the dry run count the same and change nothing, the real run gives
  /// `counts`, and a second run writes nothing. Returns the real run's notices.
  std::string expect_load(std::string_view contents, const std::string& flags, const Counts& counts,
                          Where where = Where::current());
  /// The dry run and the real run are both refused, and neither changes anything.
  void expect_refusal(std::string_view contents, const std::string& flags, const Refusal& refusal,
                      Where where = Where::current());
  /// The same two for any command line.
  std::string expect_run(const std::string& line, const Counts& counts, Where where = Where::current());
  void expect_refused_run(const std::string& line, const Refusal& refusal, Where where = Where::current());

  /// In any order.
  void expect_rows(const std::string& query, Rows rows, Where where = Where::current());
  void expect_table(Rows rows, Where where = Where::current());

  /// Runs `statement` for each row, with `new` and `old` in scope. `event` reads like `after update`.
  void add_trigger(const std::string& event, const std::string& statement);

  Scratch folder;
  Scratch spool;
  std::string file = "in.csv";
  std::string table = "t";
  std::string url = db.url();
  Launch launch;
};

}  // namespace upsert::test
