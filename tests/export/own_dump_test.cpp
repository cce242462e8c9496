// A table's own dump changes nothing, whatever wrote it. The tables are random, with awkward values of every type.
#include <fmt/format.h>

#include <random>

#include "tests/export/fixture.h"

namespace upsert::test {
namespace {

struct ColumnKind {
  std::string type;
  std::vector<std::string> values;  ///< In SQL.
  bool shell_can_dump = true;       ///< sqlite3 writes a blob's raw bytes.
};

const std::vector<std::string> kAwkwardTexts{"'a'",    "'a '",    "' a'",   "' '",          "''",     "'A'",
                                             "'007'",  "'\\N'",   "'é,\"'", "'NULL'",       "'=1'",   "'1e3'",
                                             "'x\ny'", "'\ttab'", "'true'", "'2031-01-02'", "'\\x41'"};

std::vector<ColumnKind> sqlite_kinds() {
  return {{"text", kAwkwardTexts},
          {"", {"7", "'7'", "7.0", "'007'", "0.1 + 0.2", "' x '", "''"}},
          {"", {"x'00ff'", "x''", "'plain'"}, false},
          {"integer", {"0", "-9223372036854775808", "''", "'n/a'", "1.5"}},
          {"real", {"0.1 + 0.2", "1.0 / 3", "1e300", "-2.0", "9e999", "'-'", "2.9999999999999996"}},
          {"numeric", {"0.99", "10.5", "12345678901234567", "1.0 / 7", "'1,5'"}},
          {"boolean", {"'t'", "'f'", "1", "'maybe'"}},
          {"date", {"'2031-01-02'", "'2031/1/2'", "'2031-01-02 10:00:00'", "'soon'", "20310102"}},
          {"datetime",
           {"'2031-01-02 03:04:05.000'", "'2031-01-02T03:04:05.123456+02:00'", "'2031-01-02'",
            "'2031-01-02 03:04:05.1234567'"}},
          {"datetime", {"1893456000000", "86400000", "-5"}},
          {"timestamp", {"2462502.5", "2462503.25"}},
          {"time", {"'09:30'", "'09:30:00.500'", "'25:00'"}},
          {"uuid", {"'AB000000-0000-4000-8000-00000000000a'", "'ab00000000004000800000000000000b'", "'none'"}},
          {"uuid", {"x'ab000000000040008000000000000001'"}, false},
          {"char(32)", {"'ab00000000004000800000000000000b'", "'ab000000-0000-4000-8000-00000000000c'"}},
          {"json", {"'{\"a\": 1}'", "'\"word\"'", "'\"12\"'", "'not json'", "12"}},
          {"jsonb", {"x'4c17611331'"}, false},
          {"blob", {"x'00'", "x''", "'text'"}, false}};
}

std::vector<ColumnKind> postgres_kinds() {
  return {{"text", kAwkwardTexts},
          {"char(4)", {"' a'", "'b'", "''"}},
          {"citext", {"'Ab '", "'ab'"}},
          {"bigint", {"0", "-9223372036854775807"}},
          {"real", {"0.1", "'NaN'", "'-Infinity'", "1e-40"}},
          {"float8", {"0.1::float8 + 0.2", "'-0'", "1e300", "5e-324"}},
          {"numeric", {"10.50", "'NaN'", "1e40", "0.000000000000000000001"}},
          {"numeric(8, 2)", {"10.50", "-0.01"}},
          {"money", {"1234.5", "-3"}},
          {"boolean", {"true", "false"}},
          {"date", {"'2031-01-02'", "'0044-03-15 BC'", "'infinity'"}},
          {"timestamp", {"'2031-01-02 03:04:05.000001'", "'1800-01-01'"}},
          {"timestamptz", {"'2031-01-02 03:04:05.25+05:30'", "'-infinity'"}},
          {"time", {"'09:30'", "'24:00'"}},
          {"interval", {"'1 day'", "'24 hours'", "'-1 mon'"}},
          {"bytea", {"'\\x00ff'", "''"}},
          {"uuid", {"'ab000000-0000-4000-8000-00000000000a'"}},
          {"json", {"' {\"a\" : 1} '", "'\"word\"'", "'null'"}},
          {"jsonb", {"'{\"b\": [1.10], \"a\": null}'", "'\"12\"'", "'\"\"'"}},
          {"text[]", {"'{}'", "'{\" a\",NULL,\"\"}'"}},
          {"inet", {"'10.0.0.1'", "'::1/64'"}},
          {"hstore", {"''", "'a=>NULL'"}},
          {"tsvector", {"''", "'a b'"}},
          {"xml", {"''", "'<a/>'"}},
          {"varbit", {"''", "'0101'"}}};
}

class OwnDump : public ExportTest {
 protected:
  /// Returns whether the database's own shell can dump it.
  bool make_random_table(std::mt19937& chance) {
    const std::vector<ColumnKind> kinds = db.is_postgres() ? postgres_kinds() : sqlite_kinds();
    std::vector<const ColumnKind*> chosen;
    std::string sql = "drop table if exists t; create table t(k text";
    while (chosen.size() < 6) {
      chosen.push_back(&kinds[chance() % kinds.size()]);
      sql += fmt::format(", c{} {}", chosen.size(), chosen.back()->type);
    }
    sql += ");";
    for (const std::string& key : kAwkwardTexts) {
      sql += "insert into t values (" + key;
      for (const ColumnKind* kind : chosen)
        sql += ", " + (chance() % 5 == 0 ? "null" : kind->values[chance() % kind->values.size()]);
      sql += ");";
    }
    db.execute(sql + "insert into t(k) values (null)");
    return std::ranges::all_of(chosen, &ColumnKind::shell_can_dump);
  }

  void dump_with_shell(const std::string& name) const {
    folder.write(name, db.is_postgres()
                           ? run_program({"psql", "-X", db.url(), "-c", "copy t to stdout (format csv, header)"})
                           : run_program({"sqlite3", "-csv", "-header", db.url(), "select * from t"}));
  }

  void expect_no_change(const std::string& name) const {
    const Outcome outcome = run(fmt::format("diff {} --key k --mode sync --json", name));
    ASSERT_EQ(outcome.exit, 0) << name << ": " << outcome;
    const Counts counts = outcome.report().counts();
    EXPECT_EQ(counts, Counts{.unchanged = counts.unchanged}) << name << ": " << outcome;
  }
};
ON_BOTH_ENGINES(OwnDump);

TEST_P(OwnDump, ChangesNothing) {
  if (db.is_postgres()) db.execute("create extension citext; create extension hstore");
  std::vector<std::string> names{"out.csv", "out.tsv", "out.jsonl", "out.json", "out.xlsx"};
#ifdef UPSERT_HAS_PARQUET
  names.emplace_back("out.parquet");
#endif
  for (unsigned seed = 1; seed <= 14 && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937 chance(seed);
    if (make_random_table(chance)) {
      dump_with_shell("shell.csv");
      expect_no_change("shell.csv");
    }
    for (const std::string& name : names) {
      exported("--to " + name);
      expect_no_change(name);
    }
  }
}

}  // namespace
}  // namespace upsert::test
