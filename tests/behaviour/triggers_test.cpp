// Tables whose triggers act while a load writes.
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class Triggers : public LoadTest {
 protected:
  Triggers() {
    db.execute(R"(create table t(k text, v int, edits int default 0); create table audit(what text);
                  insert into t(k, v) values ('a', 1), ('b', 2), ('c', 3))");
  }
};
ON_BOTH_ENGINES(Triggers);

TEST_P(Triggers, FireOnceForEachRowWrittenAndForNoOther) {
  add_trigger("after insert", "insert into audit values ('+' || new.k)");
  add_trigger("after update", "insert into audit values ('*' || new.k)");
  add_trigger("after delete", "insert into audit values ('-' || old.k)");
  expect_load("k,v\na,01\nb,9\nd,4\n", "--key k --mode sync",
              {.inserts = 1, .changed = 1, .unchanged = 1, .deletes = 1});
  expect_rows("select * from audit", {"*b", "-c", "+d"});
}

TEST_P(Triggers, FireOnceEvenWhenBadRowsAreTraced) {
  db.execute("create unique index one_v on t(v)");
  add_trigger("after insert", "insert into audit values (new.k)");
  expect_success(load("k,v\nd,4\ne,1\nf,6\n", "--key k --rejects bad.jsonl --max-rejects 1"),
                 {.inserts = 2, .rejects = 1});
  expect_rows("select * from audit", {"d", "f"});
}

TEST_P(Triggers, MayMoveRowsThatAreStillToBeUpdated) {
  add_trigger("after update of v", "update t set edits = edits + 1");
  expect_load("k,v\na,7\nb,8\nc,9\n", "--key k --batch-size 1", {.changed = 3});
  expect_table({"a|7|3", "b|8|3", "c|9|3"});
}

TEST_P(Triggers, ARowThatTakesADeletedOnesAddressIsNotUpdatedInItsPlace) {
  add_trigger("after update",
              "delete from t where k = 'c' and new.k = 'a';"
              "insert into t(k, v) select 'stranger', 0 where new.k = 'a'");
  expect_refusal("k,v\na,7\nc,9\n", "--key k --batch-size 1", {.exit = 1});
}

TEST_P(Triggers, OneThatSwallowsARowFailsTheRun) {
  const std::string swallow =
      by_engine("select raise(ignore) where new.v = 13", "if new.v = 13 then return null; end if");
  add_trigger("before insert", swallow);
  add_trigger("before update", swallow);
  expect_refusal("k,v\nd,4\ne,13\n", "--key k", {.exit = 1});
  expect_refusal("k,v\na,13\nb,5\n", "--key k", {.exit = 1});
  expect_refusal("k,v\nd,4\ne,13\n", "--mode append", {.exit = 1});
}

TEST_P(Triggers, OneThatRewritesTheKeyFailsTheRun) {
  add_trigger("after insert", "update t set k = k || '!' where k = new.k");
  expect_refusal("k,v\nd,4\n", "--key k", {.exit = 1});
}

TEST_P(Triggers, OneThatRefusesARowMakesItABadRow) {
  add_trigger("before insert", by_engine("select raise(abort, 'unlucky') where new.v = 13",
                                         "if new.v = 13 then raise 'unlucky'; end if"));
  expect_refusal("k,v\nd,4\ne,13\nf,6\n", "--key k", {.exit = 3, .lines = {3}, .mentions = {"unlucky"}});
}

TEST_P(Triggers, MakeAViewWritable) {
  db.execute("create view shown as select k, v from t");
  if (!db.is_postgres()) {
    db.execute(R"(
      create trigger i instead of insert on shown begin insert into t(k, v) values (new.k, new.v); end;
      create trigger u instead of update on shown begin update t set v = new.v where k = old.k; end;
      create trigger d instead of delete on shown begin delete from t where k = old.k; end)");
  }
  table = "shown";
  expect_load("k,v\na,1\nb,9\nd,4\n", "--key k --mode sync",
              {.inserts = 1, .changed = 1, .unchanged = 1, .deletes = 1});
  expect_table({"a|1|0", "b|9|0", "d|4|0"});
}

TEST_P(Triggers, WritingByKeyStaysInsideTheScope) {
  db.execute("insert into t select k, v, 1 from t");
  add_trigger("after update", "insert into audit values (new.k)");
  expect_load("k,v\na,1\nb,9\n", "--key k --scope edits=1 --mode sync", {.changed = 1, .unchanged = 1, .deletes = 1});
  expect_table({"a|1|0", "b|2|0", "c|3|0", "a|1|1", "b|9|1"});
}

TEST_P(Triggers, WritingByKeyFindsNullsAndDeletesOnlyTheSurplusOfRepeats) {
  db.execute("delete from t; insert into t(k, v) values ('a', null), ('b', 1), ('b', 1), ('b', 1)");
  add_trigger("after delete", "insert into audit values (old.k)");
  expect_load("k,v,edits\na,,5\n", "--key k,v", {.changed = 1});
  expect_load("k,v,edits\na,,5\nb,1,0\n", "--mode sync", {.unchanged = 2, .deletes = 2});
  expect_table({"a|~|5", "b|1|0"});
}

TEST_P(Triggers, ASoftDeleteLeavesTwinsTheirOwnValues) {
  db.execute(
      "drop table t; create table t(k int, v text, gone boolean); insert into t values (1, 'a', null), (2, 'x', null), "
      "(2, 'y', "
      "null)");
  add_trigger("after update", by_engine("select 1", "null"));
  expect_load("k,v\n1,b\n", "--key k --mode sync --soft-delete gone", {.changed = 1, .deletes = 2});
  expect_rows("select k, v, cast(gone as int) from t", {"1|b|~", "2|x|1", "2|y|1"});
}

}  // namespace
}  // namespace upsert::test
