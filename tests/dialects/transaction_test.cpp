// The conformance suite: refusals, commits and locks.
#include <future>

#include "tests/dialects/dialect_test.h"

namespace upsert::test {
namespace {

using Cause = Refusal::Cause;
using namespace std::chrono_literals;

class AnyTransaction : public DialectTest {
 protected:
  TransactionSettings locking(Lock lock) const { return {.locks = {{spec.table.id, lock}}}; }
};
ON_BOTH_ENGINES(AnyTransaction);

constexpr const char* kNumbers = "create table t(a int primary key)";
constexpr const char* kDeferredParent =
    "create table parent(id int primary key); insert into parent values (1);"
    "create table t(a int references parent deferrable initially deferred)";

TEST_P(AnyTransaction, ShowsItsWorkOnlyOnceCommitted) {
  start(kNumbers);
  insert({"1"});
  EXPECT_EQ(scan(), Rows{"1"});
  EXPECT_EQ(db.rows("select * from t"), Rows{});
  EXPECT_EQ(commit(), Rows{"1"});
}

TEST_P(AnyTransaction, RollsBackWhenToldOrDestroyed) {
  start(kNumbers);
  insert({"1"});
  database->rollback();
  database->rollback();
  database->begin({});
  insert({"2"});
  database = open();
  database->begin(locking(Lock::AgainstWriters));
  EXPECT_EQ(commit(), Rows{});
}

TEST_P(AnyTransaction, UndoesARefusedAttemptAndNamesTheCause) {
  start(
      "create table parent(id int primary key); create table t(a int primary key, b int not null check (b > 0), c int "
      "unique,"
      "d int references parent)",
      1, {.constraints_at_once = true});
  EXPECT_EQ(refusal_of([&] { insert({"1|1|1|~"}); }), std::nullopt);
  const std::vector<std::pair<std::string, Cause>> bad_rows{{"1|1|~|~", Cause::Uniqueness},
                                                            {"3|1|1|~", Cause::Uniqueness},
                                                            {"3|~|~|~", Cause::Value},
                                                            {"3|0|~|~", Cause::Value},
                                                            {"3|1|~|9", Cause::Reference}};
  for (const auto& bad : bad_rows) {
    EXPECT_EQ(refusal_of([&] { insert({"2|2|2|~", bad.first}); }), bad.second) << bad.first;
  }
  EXPECT_EQ(refusal_of([&] { update(changes("", [](const auto&) { return "1|0|1|~"; })); }), Cause::Value);
  EXPECT_EQ(refusal_of([&] { insert({"2|2|2|~"}); }), std::nullopt);
  EXPECT_EQ(commit(), (Rows{"1|1|1|~", "2|2|2|~"}));
}

TEST_P(AnyTransaction, RefusesToDeleteAParent) {
  start(
      "create table t(a int primary key); create table child(a int references t on delete restrict);"
      "insert into t values (1), (2); insert into child values (2)",
      1, {.constraints_at_once = true});
  EXPECT_EQ(refusal_of([&] { remove(changes("")); }), Cause::Reference);
  EXPECT_EQ(commit(), (Rows{"1", "2"}));
}

TEST_P(AnyTransaction, TakesAChildBeforeItsParent) {
  start("create table t(a int primary key, up int references t)");
  EXPECT_EQ(refusal_of([&] { insert({"1|5", "2|1", "3|2", "4|3", "5|~"}); }), std::nullopt);
  EXPECT_EQ(refusal_of([&] { remove(changes("")); }), std::nullopt);
  EXPECT_EQ(commit(), Rows{});
}

TEST_P(AnyTransaction, TracesADeferredConstraintOnTheSecondTry) {
  start(kDeferredParent);
  EXPECT_EQ(refusal_of([&] { insert({"2"}); }), std::nullopt);
  EXPECT_THAT([&] { database->prepare_commit(); }, testing::Throws<RetryableError>(testing::Property(
                                                       &RetryableError::policy, RetryPolicy::CheckConstraintsAtOnce)));
  database->rollback();

  database->begin({.constraints_at_once = true});
  EXPECT_EQ(refusal_of([&] { insert({"2"}); }), Cause::Reference);
  EXPECT_EQ(refusal_of([&] { insert({"1"}); }), std::nullopt);
  EXPECT_EQ(commit(), Rows{"1"});
}

TEST_P(AnyTransaction, NeverMisreportsAnOutcome) {
  start(kNumbers);
  insert({"1"});
  const std::string undone = database->prepare_commit();
  database->rollback();
  database->begin({});
  insert({"1"});
  const std::string done = database->prepare_commit();
  database->commit();
  EXPECT_NE(open()->outcome_of(undone), CommitOutcome::Committed);
  EXPECT_NE(open()->outcome_of(done), CommitOutcome::RolledBack);
}

TEST_P(AnyTransaction, CannotWriteIfItMeantOnlyToRead) {
  database = open({.intent = Intent::Read});
  start(kNumbers);
  EXPECT_EQ(error_of([&] { insert({"1"}); }), ErrorKind::Setup);
}

TEST_P(AnyTransaction, GivesUpOnALockAndCanTryAgain) {
  db.execute(kNumbers);
  make_spec();
  for (const Lock lock : {Lock::AgainstLoads, Lock::AgainstWriters}) {
    database->begin(locking(lock));
    const auto second = open({.wait_seconds = 0.02});
    EXPECT_EQ(error_of([&] { second->begin(locking(Lock::AgainstLoads)); }), ErrorKind::NotReady);
    second->rollback();
    database->rollback();
    EXPECT_EQ(error_of([&] { second->begin(locking(Lock::AgainstLoads)); }), std::nullopt);
    second->rollback();
  }
}

TEST_P(AnyTransaction, WaitsOutAnotherWriterAndSeesItsRows) {
  db.execute(kNumbers);
  make_spec();
  db.execute("begin; insert into t values (1)");
  auto begun = std::async(std::launch::async, [&] { database->begin(locking(Lock::AgainstWriters)); });
  EXPECT_EQ(begun.wait_for(50ms), std::future_status::timeout);
  db.execute("commit");
  begun.get();
  EXPECT_EQ(scan(), Rows{"1"});
}

TEST_P(AnyTransaction, LetsAReaderIn) {
  db.execute("create table t(a int); insert into t values (1)");
  make_spec();
  const auto holder = open();
  holder->begin(locking(Lock::AgainstWriters));
  database = open({.intent = Intent::Read, .wait_seconds = 0});
  database->begin({});
  EXPECT_EQ(scan(), Rows{"1"});
}

TEST_P(AnyTransaction, StopsWaitingWhenAbandoned) {
  db.execute(kNumbers);
  make_spec();
  db.execute("begin; insert into t values (1)");
  database = open({.wait_seconds = 1e6});
  auto begun =
      std::async(std::launch::async, [&] { return error_of([&] { database->begin(locking(Lock::AgainstWriters)); }); });
  while (begun.wait_for(10ms) == std::future_status::timeout) database->abandon();
  EXPECT_NE(begun.get(), std::nullopt);
}

}  // namespace
}  // namespace upsert::test
