// A table or a query as the source. The parameter is the source's engine.
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class FromDatabase : public LoadTest {
 protected:
  /// The command that runs a job of one load, which has these `keys`.
  std::string job(const std::string& source, const std::string& keys, const std::string& target = "t") const {
    folder.write("job.toml", fmt::format("[[load]]\ntable = '{}'\nfrom-db = '{}'\n{}\n", target, source, keys));
    return "run job.toml --json";
  }

  void copy(const TestDatabase& from, const std::string& source, const TestDatabase& to, const std::string& target,
            const Counts& counts) {
    url = to.url();
    const std::string line = job(from.url(), source + "\ncreate = true\nkey = 'k'\nmode = 'sync'", target);
    expect_success(run(line + " --dry-run"), counts);
    expect_success(run(line), counts);
    expect_success(run(line), {.unchanged = counts.selects()});
  }
};
ON_BOTH_ENGINES(FromDatabase);

TEST_P(FromDatabase, NothingIsTrimmedOrGuessed) {
  db.execute(
      "create table s(k int, v text, x double precision); create table t(k int primary key, v text, x double "
      "precision);"
      "insert into s values (1, ' pad ', 0.1), (2, '', null), (3, null, 1e300), (4, '\\N', 2), (5, '007', -1);"
      "insert into t values (9, 'gone', 1)");
  expect_run(job(db.url(), "from-table = 's'\nmode = 'sync'"), {.inserts = 5, .deletes = 1});
  EXPECT_EQ(db.rows("select * from t order by k"), db.rows("select * from s order by k"));
}

TEST_P(FromDatabase, AQueryTakesParametersAndOnlyReads) {
  db.execute(
      "create table s(k int, n int); insert into s values (1, 1), (1, 2), (2, 5); create table t(k int primary key, n "
      "int)");
  const auto query = [&](const std::string& sql) { return job(db.url(), fmt::format("from-query = '''{}'''", sql)); };
  expect_run(query("select k, sum(n) as n from s group by k having sum(n) < :most; ") + " --var most=4",
             {.inserts = 1});
  expect_table({"1|3"});
  for (const char* sql :
       {"delete from s returning k", "select k from s; delete from s", "select k from nowhere", "select ${most} as k",
        "select :unset as k", "commit", "select abs(-9223372036854775807 - n) as k from s"}) {
    expect_refused_run(query(sql), {2, {}, {"--from-query"}});
  }
  expect_refused_run(job(db.url(), "from-table = 'nowhere'"), {2, {}, {"no table \"nowhere\""}});
  expect_refused_run(job(db.url(), ""), {2, {}, {"--from-table or --from-query"}});
  expect_refused_run(job("missing.db", "from-table = 's'\ncreate = true"), {2, {}, {"missing.db"}});
}

TEST_P(FromDatabase, ABadRowIsSetAsideAndTheLoadUndone) {
  db.execute("create table s(k text); insert into s values ('1'), ('x'); create table t(k int primary key)");
  const std::string line = job(db.url(), "from-table = 's'\nrejects = 'bad.jsonl'\nmax-rejects = 1");
  expect_success(run(line + " --changes c.jsonl"), {.inserts = 1, .rejects = 1});
  expect_mentions(folder.read("bad.jsonl"), {R"("line":2)", R"({"k":"x"})"});
  expect_success(run("undo c.jsonl --json"), {.deletes = 1});
}

TEST_P(FromDatabase, TextIsAnotherTypeOnlyInItsPlainSpellingOrByAFlag) {
  db.execute(
      "create table s(k int, n text, day text); create table t(k int primary key, n int, day date);"
      "insert into s values (1, '12', '2031-02-01'), (2, '012', null), (3, '', null), (4, null, '01.02.2031')");
  expect_refused_run(job(db.url(), "from-table = 's'"), {3, {2, 3, 4}, {"plain spelling", "%d.%m.%Y"}});
  db.execute("delete from s where k = 2");
  expect_run(job(db.url(), "from-table = 's'\nnull = ''\ndate-format = '%d.%m.%Y'"), {.inserts = 3});
  expect_table({"1|12|2031-02-01", "3|~|~", "4|~|2031-02-01"});
}

TEST_P(FromDatabase, AKeyMayNotRepeatUnlessAFlagChooses) {
  db.execute(
      "create table s(k int, n int); insert into s values (1, 2), (1, 1); create table t(k int primary key, n int)");
  expect_refused_run(job(db.url(), "from-table = 's'"), {3, {2}, {"already"}});
  expect_success(run(job(db.url(), "from-table = 's'\nnewer = 'n'")), {.inserts = 1, .duplicates = 1});
  expect_table({"1|2"});
}

TEST_P(FromDatabase, AnEmptySourceMeetsOnlyTheLimitOnDeletes) {
  db.execute("create table s(k int); create table t(k int primary key); insert into t select n from " + numbers_to(11));
  const std::string line = job(db.url(), "from-table = 's'\nmode = 'sync'");
  expect_refused_run(line, {4, {}, {"--max-deletes"}});
  db.execute("delete from t where k > 10");
  expect_success(run(line), {.deletes = 10});
}

using FromPostgres = FromDatabase;
ON_POSTGRES(FromPostgres);

TEST_P(FromPostgres, RoundingNeedsAWiderColumnOrAStatedType) {
  db.execute(
      "create table s(k int, price numeric, seen timestamp, x float8);"
      "insert into s values (1, 0.125, '2031-02-01 23:59:59.5', 0.123456789);"
      "create table t(k int primary key, price numeric(5, 2), seen timestamp(0), x real)");
  expect_refused_run(
      job(db.url(), "from-table = 's'"),
      {3, {1, 1, 1}, {R"(ALTER COLUMN "price" TYPE numeric)", "TYPE double precision", "seen=timestamp"}});
  const std::string line = job(db.url(), "from-table = 's'\ntype = ['price=decimal', 'seen=timestamp', 'x=real']");
  expect_mentions(expect_run(line, {.inserts = 1}), {"rounds 1 cell"});
  expect_table({"1|0.13|2031-02-02 00:00:00|0.12345679"});
}

TEST_P(FromPostgres, AnIntervalLosesNoField) {
  db.execute(
      "create table s(k int, y interval, m interval, d interval[], h interval, n interval);"
      "create table t(k int primary key, y interval year, m interval year to month, d interval day[], h interval hour,"
      "n interval day to minute);"
      "insert into s values (1, '-2 years', '14 mons', '{3 days,NULL,0}', '1 day -100 hours', '1 day 00:10')");
  expect_run(job(db.url(), "from-table = 's'"), {.inserts = 1});
  expect_rows("select * from s except select * from t", {});
  db.execute("insert into s values (2, '13 mons', '1 year 20 days', '{3 days,23:00}', '01:30', '01:02:59')");
  expect_refused_run(job(db.url(), "from-table = 's'"), {3, {2, 2, 2, 2, 2}, {R"(COLUMN "n" TYPE interval)"}});
}

TEST_P(FromPostgres, ASyncRefusesRowsThatSecurityMayHaveFiltered) {
  const std::string role = db.name() + "_clerk";
  db.execute(fmt::format(
      "create role {0} login; create table s(k int); insert into s values (1), (2); grant select on s to {0};"
      "alter table s enable row level security; create policy own on s using (k = 1);"
      "create table t(k int primary key); insert into t values (1), (2)",
      role));
  const std::string source = db.url() + (db.url().find('?') == std::string::npos ? "?user=" : "&user=") + role;
  for (const std::string rows : {"from-table = 's'", "from-query = 'select k from s'"}) {
    expect_refused_run(job(source, rows + "\nmode = 'sync'"), {4, {}, {"row security"}});
    expect_mentions(expect_run(job(source, rows), {.unchanged = 1}), {"row security"});
  }
  expect_success(run(job(source, "from-table = 's'\nmode = 'sync'\nmax-deletes = 1")), {.unchanged = 1, .deletes = 1});
}

TEST_P(FromPostgres, WhatCannotBeCopiedWholeIsToldOf) {
  db.execute(
      "create table s(k int, scan oid, a int[]); insert into s values (1, lo_create(0), '[0:1]={5,6}');"
      "create table t(k int primary key, scan oid, a jsonb)");
  expect_refused_run(job(db.url(), "from-table = 's'"), {3, {1}, {"subscripts"}});
  expect_mentions(expect_run(job(db.url(), "from-table = 's'\nignore = 'a'"), {.inserts = 1}), {"large objects"});
}

class EveryPostgresType : public FromDatabase {
 protected:
  EveryPostgresType() {
    db.execute(R"(
      create type mood as enum ('sad', 'ok');
      create domain code as varchar(5);
      create table s(k int8 primary key, a int2, b float4, c float8, d numeric, e numeric(6,2), f bool, g date,
                     h timestamp(3), i timestamptz, j bytea, l uuid, m varchar(9), n char(4), o json, p jsonb,
                     q interval, r int[], t time, u inet, v tstzrange, w mood, x code, y money, z bit(3),
                     plain_day date, plain_time timestamptz, plain_real float8, wide numeric);
      insert into s values
        (9223372036854775807, -32768, 0.1, 'NaN', 'NaN', 1.50, true, '0044-03-15 BC', 'infinity',
         '-infinity', '\x00ff', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', ' é ', 'ab', '{"b": 1,  "a": 2}', '"text"',
         '1 mon 2 days 00:00:03', '{1,NULL}', '23:59:59.999999', '10.0.0.1', '[2026-01-01 00:00+02,)', 'ok', '007', 12.5, '101',
         '2026-05-01', '2026-10-25 02:30:00.000001+02', 5e-324, 12345678901234567890.123456789),
        (-1, 0, '-Infinity', 1.7976931348623157e308, 1e-40, -0.01, false, 'infinity', '2026-05-01 10:00:00.123',
         '2026-05-01 10:00+05:30', '', null, '', '', 'null', '[]', '-1 day', '{}', '00:00', '::1/64', 'empty', 'sad', '', -1, '000',
         '0001-01-01', '9999-12-31 23:59:59+00', 'Infinity', 0.10);
      insert into s(k) values (0))");
  }

  static Rows texts_of(TestDatabase& database, const std::string& table) {
    database.execute("set timezone = 'UTC'");
    return database.rows(fmt::format("select {0}.*::text from {0} order by k", table));
  }
  static Rows types_of(TestDatabase& database, const std::string& table) {
    return database.rows(
        fmt::format("select format_type(atttypid, atttypmod) from pg_attribute "
                    "where attrelid = '{}'::regclass and attnum > 0 order by attnum",
                    table));
  }
};
ON_POSTGRES(EveryPostgresType);

TEST_P(EveryPostgresType, GoesThroughSqliteAndBack) {
  const TestDatabase between(Engine::Sqlite);
  db.execute("create table back(like s including all)");
  copy(db, "from-table = 's'", between, "t", {.inserts = 3});
  copy(between, "from-table = 't'", db, "back", {.inserts = 3});
  EXPECT_EQ(texts_of(db, "back"), texts_of(db, "s"));
}

TEST_P(EveryPostgresType, KeepsItsTypeInAnotherPostgres) {
  TestDatabase other(Engine::Postgres);
  Rows types = types_of(db, "s");
  std::ranges::replace(types, std::string("mood"), std::string("text"));
  std::ranges::replace(types, std::string("code"), std::string("character varying"));
  copy(db, "from-table = 's'", other, "made", {.inserts = 3});
  EXPECT_EQ(types_of(other, "made"), types);
  EXPECT_EQ(texts_of(other, "made"), texts_of(db, "s"));
  expect_success(run(job(db.url(), "from-query = 'select * from s'", "made")), {.unchanged = 3});
  copy(db, "from-table = 's'", db, "beside", {.inserts = 3});
  EXPECT_EQ(types_of(db, "beside"), types_of(db, "s"));
}

using EverySqliteValue = FromDatabase;
ON_SQLITE(EverySqliteValue);

TEST_P(EverySqliteValue, GetsAColumnThatHoldsIt) {
  db.execute(R"(
    create table s(k integer primary key, a datetime, b boolean, c numeric, d int, e, f blob, g varchar(3), h timestamp);
    insert into s values (1, '2026-05-01 10:00:00', 1, 5, 1, 1, x'00', '007', '2026-05-01T10:00:00Z'),
                         (2, null, 0, 0.1, 'n/a', 2, x'', 'longer', null))");
  copy(db, "from-table = 's'", db, "made", {.inserts = 2});
  const std::string all = "select quote(a), quote(b), quote(c), quote(d), quote(e), quote(f), quote(g), quote(h) from ";
  EXPECT_EQ(db.rows(all + "made"), db.rows(all + "s"));

  TestDatabase postgres(Engine::Postgres);
  copy(db, "from-query = 'select * from s'", postgres, "made", {.inserts = 2});
  EXPECT_EQ(postgres.rows("select string_agg(udt_name, ' ' order by ordinal_position) from information_schema.columns "
                          "where table_name = 'made'"),
            Rows{"int8 timestamp bool numeric text int8 bytea text timestamptz"});
}

TEST_P(FromDatabase, ATableThatTheRunLoadsIsNoSourceAndAQuerySeesTheStateBefore) {
  db.execute("create table raw(k int primary key); insert into raw values (1); create table t(k int primary key)");
  folder.write("raw.csv", "k\n2\n");
  const auto after_raw = [&](const std::string& database, const std::string& source) {
    folder.write("job.toml",
                 fmt::format("[[load]]\nfile = 'raw.csv'\ntable = 'raw'\n[[load]]\nfrom-db = '{}'\n{}\ntable = 't'\n",
                             database, source));
    return std::string("run job.toml --json");
  };
  const std::string other_spelling = by_engine("sqlite:///" + db.url(), db.url() + "&application_name=other");
  expect_refused_run(after_raw(other_spelling, "from-table = 'RAW'"), {2, {}, {"this run loads table raw"}});
  TestDatabase other(GetParam());
  other.execute("create table raw(k int primary key)");
  EXPECT_EQ(run(after_raw(other.url(), "from-query = 'select * from raw'") + " --dry-run").report().at("/notices"),
            "[]");
  expect_success(run(after_raw(other.url(), "from-table = 'raw'") + " --dry-run"), {.inserts = 1});
  const Outcome outcome = run(after_raw(db.url(), "from-query = 'select * from raw'"));
  expect_mentions(outcome.report().wording("/notices"), {"before this run"});
  expect_table({"1"});
}

}  // namespace
}  // namespace upsert::test
