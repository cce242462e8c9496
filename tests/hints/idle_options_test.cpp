// Each option of a load is tried on each kind of source. It must make a difference, be refused, or get a notice.
#include <algorithm>
#include <regex>
#include <set>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

/// A kind of source is the ending of the file that an export of the table `s` makes, or `db` for that table itself.
using Kinds = std::set<std::string>;
const Kinds texts{"csv", "copy", "json", "jsonl"};
#ifdef UPSERT_HAS_PARQUET
const Kinds all_kinds{"csv", "copy", "json", "jsonl", "xlsx", "parquet", "db"};
#else
const Kinds all_kinds{"csv", "copy", "json", "jsonl", "xlsx", "db"};
#endif

Kinds all_but(const Kinds& kinds) {
  Kinds others;
  std::ranges::set_difference(all_kinds, kinds, std::inserter(others, others.end()));
  return others;
}

/// A load whose outcome one option should change.
struct Trial {
  std::string flag;
  std::string records = "(1, 'x'), (2, 'y')";  ///< Of the source, whose columns are `k` and `v`.
  std::string columns = "(k int primary key, v text); insert into t values (1, 'a'), (3, 'c')";
  std::string other_flags;
  Kinds idle_on;                             ///< Where the option does not apply, and must be refused or get a notice.
  std::pair<std::string, std::string> edit;  ///< What to replace in a file of text, and by what.
  std::string files = "{}";                  ///< What to load, with the source's file in the place of `{}`.
};

// clang-format off
std::vector<Trial> trials(const std::string& kind) {
  const std::string rows = Trial().records;
  const std::string table = Trial().columns;
  const std::string numbers = "(k int primary key, v real)";
  const std::string times = "(k int primary key, v timestamp)";
  const std::string wide = "(k int primary key, v text, w text); insert into t values (1, 'a', null), (3, 'c', null)";
  const std::string versions = "(k int, v text, since date, until date, live boolean)";
  const std::string history = "--key k --history since,until --as-of 2031-01-01";
  const Kinds no_grid = all_but({"csv", "copy", "xlsx"});
  const Kinds no_lines = all_but({"csv", "copy"});
  return {
    {"--table other"},
    {"--key v", "(1, 'x'), (2, 'x')", "(k int, v text)", "--mode insert"},
    {"--duplicates first", "(1, 'x'), (1, 'y')"},
    {"--multiple-matches all", rows, "(k int, v text); insert into t values (1, 'a'), (1, 'b')", "--key k"},
    {"--exact-keys", "(1, 'A')", "(k int, v text primary key); insert into t values (1, 'a')", "", {"db"}},
    {"--mode sync"},
    {"--scope k<2", "(1, 'x')", table, "--mode sync"},
    {"--where k=1"},
    {"--delete-when v=x"},
    {"--newer v", "(3, 'b')"},
    {"--soft-delete w", rows, wide, "--mode sync"},
    {"--base other.csv"},
    {"--skip-conflicts", rows, table, kind == "db" ? "" : "--base other.csv"},
    {"--history since,until", rows, versions, "--key k"},
    {"--history-end 9999-12-31", rows, versions, history},
    {"--current live", rows, versions, history},
    {"--as-of 2030-01-01", rows, versions, history},
    {"--as-of-column v", "(1, '2030-01-01')", versions, "--key k --history since,until"},
    {"--unchanged x"},
    {"--rename v=w", rows, wide},
    {"--ignore v"},
    {"--create", rows, "(k int); drop table t", "--key k"},
    {"--add-columns", rows, "(k int primary key)"},
    {"--strict-columns", rows, wide},
    {"--type v=integer", "(1, '07')", "(k int primary key)", "--add-columns"},
    {"--set w=z", rows, wide},
    {"--stamp w", rows, wide},
    {"--no-compare v"},
    {"--insert-only v"},
    {"--look-up v=p.name", rows, "(k int primary key, v int); create table p(id int primary key, name text);"
                                 "insert into p values (8, 'x'), (9, 'y')"},
    {"--from-db other.db"},
    {"--from-table t"},
    {"--except t"},
    {"--from-query 'select 1 as k'"},
    {"--tracked-by v", rows, table, "", {"db"}},
    {"--file-column w", rows, wide},
    {"--once", rows, table, "--log-table runs --after 'update t set v = v || 1'"},
    {"--resent skip", rows, table, "--once --log-table runs", {"db"}, {}, "{0} other.csv same-as-{0}"},
    {"--latest", rows, table, "", {}, {}, "{} other.csv"},
    {"--max-age 0s"},
    {"--optional", rows, table, "", {"db"}, {}, "absent-{}"},
    {"--format " + kind, rows, table, "", {"db"}, {}, "{}.data"},
    {"--encoding cp1252", "(1, 'é')", table, "", all_but(texts)},
    {"--delimiter x", rows, table, "", no_lines},
    {"--quote ''", "(1, 'a\"b')", table, "", all_but({"csv"})},
    {"--escape '\\'", "(1, 'a,\\')", table, "", all_but({"csv"})},
    {"--sheet other", rows, table, "", all_but({"xlsx"})},
    {"--records rows", rows, table, "", all_but({"json", "jsonl"})},
    {"--flatten", "(1, 'x')", "(k int primary key, v_a text)", "", all_but({"json", "jsonl"}), {"\"x\"", "{\"a\":1}"}},
    {"--short-rows", "(1, null), (2, 'y')", table, "", no_lines, {"1(,|\t\\\\N)\n", "1\n"}},
    {"--skip-rows 1", rows, table, "", no_grid},
    {"--skip-footer 1", rows, table, "", no_grid},
    {"--columns v,k", rows, table, "", no_grid},
    {"--null x", "(1, 'x')", numbers},
    {"--default v=7", "(1, null)", numbers},
    {"--absent null", "(1, null), (2, 'y')", table, "", all_but({"json", "jsonl"}), {",\"v\":null", ""}},
    {"--keep-spaces", "(1, ' x')", table, "", all_but({"csv", "xlsx"}), {"\"", ""}},
    {"--decimal-point", "(1, '1,234')", numbers},
    {"--decimal-comma", "(1, '1,234')", numbers},
    {"--percent points", "(1, '5%')", numbers},
    {"--first-year 1930", "(1, '1.2.45')", times, "--date-format %d.%m.%y"},
    {"--date-format %d/%m/%Y", "(1, '1/2/2031')", times},
    {"--timezone Asia/Tokyo", "(1, '2031-01-01 09:00:00')", times, "--stored-timezone UTC"},
    {"--stored-timezone Asia/Tokyo", "(1, '2031-01-01 09:00:00')", times},
    {"--rejects bad.jsonl", "(1, 'x'), (2, '5')", numbers, "--max-rejects 1"},
    {"--max-rejects 1", "(1, 'x'), (2, '5')", numbers, "--rejects bad.jsonl --max-rejects 0"},
    {"--max-deletes 0", rows, table, "--mode sync"},
    {"--max-changes 0"},
    {"--expect-rows 5"},
    {"--whole", "(1, 'x')", table, "--mode sync", no_lines, {"\n$", ""}},
    {"--cascade", rows, table + "; create table child(k references t on delete cascade); insert into child values (3)",
     "--mode sync"},
  };
}
// clang-format on

/// One trial on one kind of source, with databases and a folder of its own.
class Attempt {
 public:
  Attempt(const Trial& trial, const std::string& kind) : trial_(&trial) {
    source_.execute("create table s(k int, v text); insert into s values " + trial.records);
    names_ = fmt::format("--from-db {} --from-table s", source_.url());
    if (kind == "db") return;
    names_ = "in." + kind;
    const Outcome exported = run(fmt::format("export --db {} --table s --to {}", source_.url(), names_));
    EXPECT_EQ(exported.exit, 0) << exported;
    if (texts.contains(kind) && !trial.edit.first.empty()) {
      folder_.write(names_, std::regex_replace(folder_.read(names_), std::regex(trial.edit.first), trial.edit.second));
    }
    for (const std::string& copy : {"same-as-" + names_, names_ + ".data"}) folder_.write(copy, folder_.read(names_));
    folder_.write("other.csv", "k,v\n9,z\n");
    names_ = fmt::format(fmt::runtime(trial.files), names_);
  }

  struct Result {
    int exit;
    Rows tables;
    std::string problems;
    std::string notices;
  };

  Result load(const std::string& flag) const {
    TestDatabase target(Engine::Sqlite);
    target.execute("create table t" + trial_->columns);
    const std::string line =
        fmt::format("load {} {} --db {} --table t --json", names_, trial_->other_flags, target.url());
    if (trial_->flag == "--once") run(line);
    const Outcome outcome = run(line + ' ' + flag);
    target.execute("drop table if exists runs");  // A log's times differ anyway.
    return {outcome.exit, target.snapshot(), outcome.report().wording("/problems"),
            outcome.report().wording("/notice_details")};
  }

 private:
  Outcome run(const std::string& line) const { return run_upsert(words(line), {.folder = folder_.path()}); }

  const Trial* trial_;
  TestDatabase source_{Engine::Sqlite};
  Scratch folder_;
  std::string names_;
};

using EveryOption = testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(, EveryOption, testing::ValuesIn(all_kinds), [](const auto& each) { return each.param; });

TEST_P(EveryOption, MakesADifferenceOrIsRefusedOrGetsANotice) {
  for (const Trial& trial : trials(GetParam())) {
    SCOPED_TRACE(trial.flag);
    const Attempt attempt(trial, GetParam());
    const Attempt::Result with = attempt.load(trial.flag);
    const std::string said = with.exit == 2 ? with.problems : with.notices;
    const bool is_called_idle = said.find("idle-option") != std::string::npos;
    EXPECT_EQ(is_called_idle, trial.idle_on.contains(GetParam())) << said;
    if (is_called_idle) continue;
    const Attempt::Result without = attempt.load("");
    EXPECT_TRUE(with.exit != without.exit || with.tables != without.tables) << with.problems;
  }
}

TEST(Options, OfALoadAllHaveATrial) {
  // These are about the run, its database and its output, and mean the same whatever the source.
  std::string tried =
      "--db --wait --deadline --json --quiet --dry-run --show --report --changes --log-table --workers "
      "--writers --batch-size --memory --before --after --check --var ";
  tried += "--widen-columns ";  // The trials' target is SQLite, which has no limits to widen: see copy_test.cpp.
  for (const Trial& trial : trials("csv")) tried += words(trial.flag).front() + ' ';
  const std::string help = run_upsert({"help", "load"}).out;
  const std::regex declared("\n  (--[a-z-]+)");
  for (std::sregex_iterator found(help.begin(), help.end(), declared); found != std::sregex_iterator(); ++found) {
    EXPECT_THAT(tried, testing::HasSubstr(found->str(1) + ' '));
  }
}

}  // namespace
}  // namespace upsert::test
