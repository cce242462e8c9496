// The select and the write, on a real connection.
#include "tests/steps/step_test.h"
#include "tests/support/target.h"
#include "workers/steps/select.h"
#include "workers/steps/write.h"

namespace upsert::test {
namespace {

class TableSteps : public DatabaseTest {
 protected:
  void begin(const std::string& sql, std::string_view mode = "upsert") {
    db.execute(sql);
    database = connect_to_target({.url = db.url()});
    plan = two_column_plan(rules_of(mode));
    plan.table = database->catalog().describe("t").value();
    for (std::size_t i = 0; i < plan.columns.size(); ++i) plan.columns[i].column = plan.table.columns[i];
    database->begin({{{plan.table.id, Lock::AgainstWriters}}});
  }

  Written merge_and_commit(const Rows& records) {
    const Split file = steps.split(plan, records);
    const Matched matched =
        steps.match(plan, file, select(steps.context(), *database, {selection_of(plan)}).value().partitions);
    Written written =
        write(steps.context(), *database, {plan, file.traits.presence, matched.changes, matched.updated_columns});
    database->prepare_commit();
    database->commit();
    return written;
  }

  Steps steps;
  Plan plan;
  std::unique_ptr<Database> database;
};
ON_BOTH_ENGINES(TableSteps);

TEST_P(TableSteps, ASelectReadsAndCountsTheScope) {
  begin("create table t(k int primary key, v int); insert into t values (1, 7), (2, 8), (3, 7)");
  plan.columns[1].scoped = true;
  plan.columns[1].constant = encode_cell(Value::integer(7));
  const Selected selected = select(steps.context(), *database, {selection_of(plan)}).value();
  EXPECT_THAT(steps.show(all_runs(selected.partitions)), testing::UnorderedElementsAre("stored 1|7", "stored 3|7"));
  EXPECT_EQ(selected.rows, 2);
}

TEST_P(TableSteps, ASelectAsksForTheRecordsIfLookingThemUpIsCheaper) {
  begin(
      "create table t(k int primary key, v int);"
      "insert into t with recursive n(i) as (select 1 union all select i + 1 from n where i < 60000) select i, 0 from "
      "n;"
      "analyze");
  plan.may_look_up = true;
  EXPECT_FALSE(select(steps.context(), *database, {selection_of(plan), 2}).has_value());
  const SpoolRuns records = all_runs(steps.split(plan, {"5|1", "-5|1"}).partitions);
  const Selected selected = select(steps.context(), *database, {selection_of(plan), 2, records}).value();
  EXPECT_EQ(steps.show(all_runs(selected.partitions)), Rows{"stored 5|0"});
  EXPECT_FALSE(selected.rows.has_value());
}

TEST_P(TableSteps, AWriteCountsWhatItSentAndWhatTheDatabaseConfirmed) {
  begin("create table t(k int primary key, v int); insert into t values (1, 1), (2, 2)", "sync");
  const Written written = merge_and_commit({"2|20", "3|3", "4|4"});
  EXPECT_THAT(written.writes[Operation::Delete], testing::FieldsAre(1, 1));
  EXPECT_THAT(written.writes[Operation::Update], testing::FieldsAre(1, 1));
  EXPECT_THAT(written.writes[Operation::Insert], testing::FieldsAre(2, 2));
  EXPECT_EQ(db.rows("select * from t order by k"), (Rows{"2|20", "3|3", "4|4"}));
}

TEST_P(TableSteps, AWriteTracesEachRefusalToItsRecordAndWritesTheRest) {
  begin("create table t(k int primary key, v int check (v >= 0)); insert into t values (1, 1)");
  const Written written = merge_and_commit({"1|-1", "2|2", "3|-3", "4|4"});
  EXPECT_THAT(steps.show_bad_rows(written.bad_rows),
              testing::ElementsAre(testing::StartsWith("2: "), testing::StartsWith("4: ")));
  EXPECT_THAT(written.refused, testing::ElementsAre(testing::FieldsAre(1, 1, 0)));
  EXPECT_EQ(steps.show(written.changes), (Rows{"insert 2|2", "insert 4|4"}));
  EXPECT_EQ(db.rows("select * from t order by k"), (Rows{"1|1", "2|2", "4|4"}));
}

}  // namespace
}  // namespace upsert::test
