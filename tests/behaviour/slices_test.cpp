// Workers read slices of a file. Wherever those are cut, the outcome is that of one process reading the file in order.

#include "tests/behaviour/harness/chance.h"
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class RandomFile : public Chance {
 public:
  using Chance::Chance;

  std::string csv() {
    const std::string end = pick({"\n", "\n", "\r\n"});
    const bool has_oddities = one_in(2);
    std::string text = pick({"", "\xEF\xBB\xBF"}) + "k,amount,note" + end;
    for (std::size_t count = 20 + below(150); count > 0; --count) {
      const bool is_odd = has_oddities && one_in(25);
      const std::string amount = is_odd ? pick({"x", "$5", " 7 ", "1,2"}) : pick({"1", "2.5", ""});
      // A quoted note may look like any number of records.
      const std::string pattern =
          pick({"plain", "", R"("a{0}b")", R"("{0}1,2,""{0}""{0}")", R"("{1}{0}3,4,5{0}")", "é"});
      const std::string note = fmt::format(fmt::runtime(pattern), end, std::string(250, 'w'));
      text += fmt::format("{},{},{}{}", below(90), amount, note, end);
      if (has_oddities && one_in(40)) text += pick({"", "5,1,6\" nail", "k,amount,note", "9"}) + end;
    }
    return text;
  }

  std::string json_lines() {
    const bool has_oddities = one_in(2);
    std::string text;
    for (std::size_t count = 20 + below(150); count > 0; --count) {
      const std::string rest =
          has_oddities && one_in(25)
              ? pick({R"(, "amount": "x")", R"(, "late": 1)", ",\n\"note\": \"two lines\"", ", oops"})
              : pick({R"(, "amount": 1, "note": "a\nb")", R"(, "amount": null, "note": "}{")"});
      text += fmt::format("{{\"k\": {}{}}}\n", below(90), rest);
    }
    return text;
  }
};

class Slices : public LoadTest {
 protected:
  /// All that a user sees of a load into the empty table.
  Rows outcome_of(const std::string& line) {
    db.execute("delete from t");
    folder.write("rejects.csv", "");
    const Outcome outcome = run(line);
    const Report report = outcome.report();
    Rows seen = db.rows("select * from t order by k, note");
    seen.insert(seen.end(), {std::to_string(outcome.exit), report.at("/notices"), report.at("/problems"),
                             folder.read("rejects.csv")});
    if (outcome.exit == 0) seen.push_back(testing::PrintToString(report.counts()));
    return seen;
  }
};
ON_SQLITE(Slices);

TEST_P(Slices, GiveTheOutcomeOfOneReader) {
  db.execute("create table t(k int, amount numeric(8,2), note text, late int)");
  int loaded = 0;
  for (unsigned seed = 1; seed <= 80 && !HasFailure(); ++seed) {
    RandomFile random(seed);
    const bool is_json = random.one_in(4);
    const bool is_compressed = random.one_in(3);
    std::string line = "load --table t --json";
    for (int part = random.one_in(3) ? 6 : 1; part > 0; --part) {
      const std::string name = fmt::format("{}-{}.{}", seed, part, is_json ? "jsonl" : "csv");
      folder.write(name, is_json ? random.json_lines() : random.csv());
      if (is_compressed) run_program({"gzip", folder.path(name)});
      line += " " + name + (is_compressed ? ".gz" : "");
    }
    line += random.pick({" --key k", " --key k --duplicates first", " --key k --duplicates error", " --mode append"});
    if (!is_json && random.one_in(2)) line += " --max-rejects 100% --rejects rejects.csv";
    SCOPED_TRACE(line);
    const Rows alone = outcome_of(line + " --workers 1");
    EXPECT_EQ(outcome_of(line + " --workers 3 --batch-size " + random.pick({"1", "2", "5"})), alone);
    loaded += db.value("select count(*) from t") != "0" ? 1 : 0;
  }
  EXPECT_GT(loaded, 30);
}

class TypedSlices : public Slices {
 protected:
  /// The rows fill several frames. Some keys come again in later slices, and some amounts are bad.
  TypedSlices() {
    db.execute("create table t(k int, amount int, note text)");
    const std::string note(120, 'n');
    folder.write("in.csv", "k,amount,note\n" +
                               for_numbers(1, 9, for_numbers(1, 2000, "{0},{{0}},{0}" + note + "\n") + "-{0},bad,\n"));
    EXPECT_EQ(in_source("load in.csv --create --mode append").exit, 0);
  }

  Outcome in_source(const std::string& line) const {
    return run_upsert(words(line + " --db source.db --table s"), {.folder = folder.path()});
  }

  void expect_outcome_of_one_reader(const std::string& source) {
    const std::string line =
        "load " + source + " --table t --key k --json --duplicates last --max-rejects 9 --rejects rejects.csv";
    const Rows alone = outcome_of(line + " --workers 1");
    expect_rows("select count(*), min(amount) from t", {"2000|9"});
    EXPECT_EQ(outcome_of(line + " --workers 4 --batch-size 100"), alone);
  }
};
ON_SQLITE(TypedSlices);

TEST_P(TypedSlices, OfADatabasesRowsGiveTheOutcomeOfOneReader) {
  expect_outcome_of_one_reader("--from-db source.db --from-table s");
}

#ifdef UPSERT_HAS_PARQUET
TEST_P(TypedSlices, OfParquetGiveTheOutcomeOfOneReader) {
  ASSERT_EQ(in_source("export --to in.parquet").exit, 0);
  expect_outcome_of_one_reader("in.parquet");
}
#endif

}  // namespace
}  // namespace upsert::test
