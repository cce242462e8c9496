// What only one of the databases can do.
#include <array>
#include <csignal>

#include "dialects/registry.h"
#include "tests/dialects/dialect_test.h"
#include "tests/support/postgres_server.h"

namespace upsert::test {
namespace {

using testing::IsEmpty;

using OnSqlite = DialectTest;
ON_SQLITE(OnSqlite);

TEST_P(OnSqlite, AConflictClauseReplacesNoRow) {
  start("create table t(a int, b int unique on conflict replace); insert into t values (1, 1)");
  EXPECT_EQ(refusal_of([&] { insert({"2|1"}); }), Refusal::Cause::Uniqueness);
  EXPECT_EQ(commit(), Rows{"1|1"});
}

TEST_P(OnSqlite, ATriggerThatRollsBackIsFatal) {
  start(
      "create table t(a int); create trigger no before insert on t when new.a = 2 begin select raise(rollback, 'no'); "
      "end");
  EXPECT_EQ(refusal_of([&] { insert({"1", "2", "3"}); }), Refusal::Cause::Fatal);
  EXPECT_EQ(db.rows("select * from t"), Rows{});
}

TEST_P(OnSqlite, ACommitThatAReaderHeldUpIsRolledBackQuietly) {
  database = open({.wait_seconds = 0});
  start("create table t(a int)");
  insert({"1"});
  db.execute("begin; select * from t");
  EXPECT_EQ(error_of([&] { database->commit(); }), ErrorKind::NotReady);
  EXPECT_EQ(error_of([&] { database->rollback(); }), std::nullopt);
}

TEST_P(OnSqlite, AnOffsetMayMoveAStoredDateToTheDayBefore) {
  start(
      "create table t(day date primary key); insert into t values ('2021-03-03T23:00:00Z'), ('2021-03-03'), "
      "('2021-03-04T00:00:00Z')");
  spec.timezone = "Europe/Berlin";
  EXPECT_EQ(look_up({"2021-03-04"}), Rows{"2021-03-03T23:00:00Z"});
  set_scope(0, "2021-03-04");
  EXPECT_EQ(scan(), Rows{"2021-03-03T23:00:00Z"});
}

TEST_P(OnSqlite, ANewFileStaysOnlyIfItIsCommitted) {
  const Scratch folder;
  EXPECT_EQ(error_of([&] { connect({.url = folder.path("new.db")}); }), ErrorKind::Setup);
  for (const bool commits : {false, true}) {
    database = connect_to_target({.url = folder.path("new.db"), .create = true});
    database->begin({});
    database->catalog().create_table("t", std::vector{database->catalog().predict_column({"a"})}, {});
    if (commits) database->commit();
    database.reset();
    EXPECT_EQ(folder.entries(), commits ? Names{"new.db"} : Names{});
  }
}

class OnPostgres : public DialectTest {
 protected:
  std::string stored_form(std::size_t column, std::string_view text) {
    std::string stored;
    database->reader(spec)->convert(column, TableReader::Form::Stored, std::array{text},
                                    [&](std::string_view form) { stored = form; });
    return stored;
  }
};
ON_POSTGRES(OnPostgres);

TEST_P(OnPostgres, AnExactNameWinsAndADoubtfulOneIsRefused) {
  db.execute(R"(create table "Ab"(a int); create table "aB"(a int); create schema s; create table s.ab(a int))");
  EXPECT_EQ(describe("aB").name, "aB");
  EXPECT_EQ(describe("S.AB").name, "s.ab");
  EXPECT_EQ(error_of([&] { describe("ab"); }), ErrorKind::Setup);
  start("create table t(a int)");
  EXPECT_EQ(insert({"1"}), 1);
}

TEST_P(OnPostgres, CitextIgnoresCaseEvenOffTheSearchPath) {
  start(
      "create schema aside; create extension citext schema aside; create table t(a aside.citext); insert into t values "
      "('Éa')");
  EXPECT_EQ(look_up({"éA"}), Rows{"Éa|éa"});
  set_scope(0, "ÉA");
  EXPECT_EQ(scan(), Rows{"Éa|éa"});
}

TEST_P(OnPostgres, AnIndexUnderAnotherCollationIsNotOffered) {
  db.execute("create table t(a text); create index i on t(a collate \"POSIX\")");
  EXPECT_THAT(describe().indexes, IsEmpty());
}

TEST_P(OnPostgres, ATablesOwnPartitionsAreNotOtherTables) {
  db.execute(
      "create table t(a int primary key, up int references t on delete cascade) partition by range (a);"
      "create table low partition of t for values from (0) to (9)");
  EXPECT_THAT(describe().cascades, IsEmpty());
  EXPECT_EQ(describe().parents, Names{describe().id});
}

TEST_P(OnPostgres, AnAddressNamesOnePartition) {
  start(
      "create table t(a int, b int) partition by list (b); create table one partition of t for values in (1);"
      "create table two partition of t for values in (2); insert into t values (null, 1), (null, 2)");
  key_kind = KeyKind::Shared;
  EXPECT_EQ(remove(changes("~|2")), 1);
  EXPECT_EQ(commit(), Rows{"~|1"});
}

TEST_P(OnPostgres, OtherTypesGetTheirStoredFormWhateverTheSettings) {
  db.execute("alter database " + db.name() + " set quote_all_identifiers = on; alter database " + db.name() +
             " set intervalstyle = iso_8601");
  database = open();
  start("create table t(a jsonb, b interval, c varchar(2)[], d tstzrange)");
  EXPECT_EQ(stored_form(0, R"({"b":1,"a":2})"), R"({"a": 2, "b": 1})");
  EXPECT_EQ(stored_form(1, "90 minutes"), "01:30:00");
  EXPECT_EQ(stored_form(2, R"(["a", null])"), "{a,NULL}");
  spec.timezone = "Asia/Tokyo";
  EXPECT_EQ(refusal_of([&] { stored_form(2, "{abc}"); }), Refusal::Cause::Value);
  EXPECT_EQ(stored_form(3, "[2021-03-04 00:00Z,)"), R"(["2021-03-04 09:00:00+09",))");
}

TEST_P(OnPostgres, TextThatNeedsEscapesSurvivesATextCopy) {
  start("create table t(a text, b time, c bytea)");
  insert({"\\.\n\t\\N\r|10:00:00|\\x5c", "~|~|~"});
  EXPECT_EQ(commit(), (Rows{"\\.\n\t\\N\r|10:00:00|\\x5c", "~|~|~"}));
}

TEST_P(OnPostgres, ASequenceMovesOnlyPastCommittedIds) {
  start("create table t(id int generated always as identity check (id < 50))");
  insert({"40"});
  database->prepare_commit();
  database->rollback();
  EXPECT_EQ(db.value("select nextval('t_id_seq')"), "1");
  database->begin({});
  insert({"30"});
  EXPECT_EQ(refusal_of([&] { insert({"50"}); }), Refusal::Cause::Value);
  commit();
  EXPECT_EQ(db.value("select nextval('t_id_seq')"), "31");
}

TEST_P(OnPostgres, AClashWithTheApplicationAsksForTheStrongerLock) {
  start("create table t(a int, b int); insert into t values (1, 1)");
  RowList updates = changes("", std::identity());
  db.execute("update t set b = 2");
  EXPECT_THAT([&] { update(std::move(updates)); },
              testing::Throws<RetryableError>(testing::Property(&RetryableError::policy, RetryPolicy::LockOutWriters)));
}

TEST_P(OnPostgres, AnotherConnectionLearnsTheOutcome) {
  start("create table t(a int)");
  const std::string token = database->prepare_commit();
  EXPECT_EQ(open({.wait_seconds = 0})->outcome_of(token), CommitOutcome::Unknown);
  database->commit();
  EXPECT_EQ(open()->outcome_of(token), CommitOutcome::Committed);
}

TEST_P(OnPostgres, AnotherTransactionWithALostOnesIdIsNotTakenForIt) {
  const PostgresServer server;
  const ConnectionSettings settings{.url = postgres_url(server.socket_folder(), "postgres")};
  const auto session = open_postgres(settings.url);
  const auto lost = connect_to_target(settings);
  lost->begin({});
  const std::string token = lost->prepare_commit();
  const int backend = std::stoi(session->value("select pid from pg_stat_activity where application_name = 'upsert'"));
  ::kill(backend, SIGKILL);  // The server takes that for a crash.
  wait_until("the recovery", [&] {
    try {
      if (::kill(backend, 0) == 0) return false;
      open_postgres(settings.url)->execute("create table other(a int)");
      return true;
    } catch (const std::runtime_error&) {
      return false;
    }
  });
  EXPECT_NE(connect_to_target(settings)->outcome_of(token), CommitOutcome::Committed);
}

}  // namespace
}  // namespace upsert::test
