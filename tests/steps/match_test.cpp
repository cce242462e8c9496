#include <fmt/format.h>

#include "tests/steps/step_test.h"

namespace upsert::test {
namespace {

/// The file keeps row 1, changes row 2, lacks row 3 and adds row 4.
Matched match_one_of_each(Steps& steps, Rules rules) {
  return steps.match(two_column_plan(rules), {"1|10", "2|21", "4|40"}, {"1|10", "2|20", "3|30"});
}

TEST(MatchStep, FollowsEachModesRules) {
  Steps steps;
  const auto changes_of = [&](std::string_view mode) {
    return steps.show(match_one_of_each(steps, rules_of(mode)).changes);
  };
  EXPECT_EQ(changes_of("upsert"), (Rows{"update 2|21", "insert 4|40"}));
  EXPECT_EQ(changes_of("insert"), Rows{"insert 4|40"});
  EXPECT_EQ(changes_of("update"), Rows{"update 2|21"});
  EXPECT_EQ(changes_of("sync"), (Rows{"delete 3|30", "update 2|21", "insert 4|40"}));
  EXPECT_EQ(changes_of("append"), (Rows{"insert 1|10", "insert 2|21", "insert 4|40"}));
}

TEST(MatchStep, FollowsRulesThatNoModeHas) {
  Steps steps;
  const Matched matched =
      match_one_of_each(steps, {Pairing::ByKey, OnNewKey::Skip, OnKnownKey::Skip, OnMissingRow::Delete});
  EXPECT_EQ(steps.show(matched.changes), Rows{"delete 3|30"});
  EXPECT_EQ(matched.counts, (upsert::Counts{.deletes = 1, .skipped = 3}));
}

TEST(MatchStep, APlaceholderKeepsItsRowAndIsNeverWritten) {
  Steps steps;
  const Matched matched = steps.match(two_column_plan(rules_of("sync")), {"1|bad", "9|bad"}, {"1|10", "2|20"});
  EXPECT_EQ(steps.show(matched.changes), Rows{"delete 2|20"});
  EXPECT_EQ(matched.counts, upsert::Counts{.deletes = 1});
}

TEST(MatchStep, ASoftDeleteIsAmongTheUpdatesAndSaysWhatItIs) {
  Steps steps;
  Plan plan = two_column_plan(rules_of("sync"));
  plan.columns[1].constant = encode_cell(Value::integer(0));
  plan.soft_delete = {1, encode_cell(Value::integer(1))};
  plan.rules.on_delete = OnDelete::Mark;
  const Matched matched = steps.match(plan, {"1"}, {"1|1", "2|0", "3|1"});
  EXPECT_EQ(steps.show(matched.changes.updates), (Rows{"update 1|0", "soft-delete 2|1"}));
  EXPECT_EQ(matched.counts, (upsert::Counts{.changed = 1, .deletes = 1}));
}

TEST(MatchStep, SettlesRepeatsAsThePlanSays) {
  Steps steps;
  Plan plan = two_column_plan();
  const Rows records{"1|1", "1|2"};
  EXPECT_EQ(steps.show(steps.match(plan, records, {}).changes), Rows{"insert 1|2"});
  plan.duplicates = Duplicates::First;
  EXPECT_EQ(steps.show(steps.match(plan, records, {}).changes), Rows{"insert 1|1"});
  plan.duplicates = Duplicates::Error;
  EXPECT_THAT(steps.show_bad_rows(steps.match(plan, records, {}).bad_rows),
              testing::ElementsAre(testing::HasSubstr("already on line 2")));
}

TEST(MatchStep, SplitsAPartitionAgainIfItDoesNotFit) {
  Steps steps;
  Rows records;
  Rows stored;
  for (int k = 0; k < 20'000; ++k) {
    records.push_back(fmt::format("{}|{}", k, k % 4));
    stored.push_back(fmt::format("{}|0", k + 1000));
  }
  const Plan plan = two_column_plan(rules_of("sync"));
  const Split file = steps.split(plan, records);
  StepContext cramped = steps.context();
  cramped.budget.partition = 200'000;
  const Matched matched = match(cramped, {plan, file.traits, file.partitions, steps.stored(plan, stored)});
  EXPECT_EQ(matched.counts, (upsert::Counts{.inserts = 1000, .changed = 14'250, .unchanged = 4750, .deletes = 1000}));
}

}  // namespace
}  // namespace upsert::test
