#include "tests/steps/step_test.h"

namespace upsert::test {
namespace {

TEST(SplitStep, SendsAllSpellingsOfAKeyToOnePartitionInFileOrder) {
  Steps steps;
  Plan plan = two_column_plan();
  plan.fan_out = {8};
  const Split split = steps.split(plan, {"7|1", " 07|2", "7.0|3"});
  ASSERT_EQ(split.partitions.size(), 8);
  EXPECT_EQ(std::ranges::count_if(split.partitions, &SpoolRuns::empty), 7);
  EXPECT_EQ(steps.show(all_runs(split.partitions)), (Rows{"record 7|1", "record 7|2", "record 7|3"}));
}

TEST(SplitStep, LeavesAPlaceholderForABadValueOnlyWhereMissingRowsAreDeleted) {
  Steps steps;
  const Rows records{"1|one", "two|2", "3|3"};
  const Split sync = steps.split(two_column_plan(rules_of("sync")), records);
  EXPECT_EQ(steps.show(all_runs(sync.partitions)), (Rows{"placeholder 1|~", "record 3|3"}));
  EXPECT_EQ(steps.show_bad_rows(sync.bad_rows), (Rows{"2: \"one\" is not a number", "3: \"two\" is not a number"}));
  EXPECT_EQ(sync.rejects, 2);
  EXPECT_EQ(sync.unreadable_keys, 1);
  EXPECT_EQ(steps.show(all_runs(steps.split(two_column_plan(), records).partitions)), Rows{"record 3|3"});
}

TEST(SplitStep, MakesAnAppendsRecordsInserts) {
  Steps steps;
  const Split split = steps.split(two_column_plan(rules_of("append")), {"2|2", "1|1", "2|2"});
  EXPECT_EQ(steps.show(all_runs(split.partitions)), (Rows{"insert 2|2", "insert 1|1", "insert 2|2"}));
}

TEST(SplitStep, TellsHowManyRecordsHaveEachColumn) {
  using enum Presence;
  Steps steps;
  EXPECT_EQ(steps.split(two_column_plan(), {"1|", "2|2"}).traits.presence, (Presences{Always, Always}));
  EXPECT_EQ(steps.split(two_column_plan(), {"1", "2|2"}).traits.presence, (Presences{Always, Sometimes}));
  EXPECT_EQ(steps.split(two_column_plan(), {"1", "2"}).traits.presence, (Presences{Always, Never}));
}

}  // namespace
}  // namespace upsert::test
