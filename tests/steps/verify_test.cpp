#include "workers/steps/verify.h"

#include "tests/steps/step_test.h"

namespace upsert::test {
namespace {

auto fails_with(const std::string& text) { return testing::ThrowsMessage<Failure>(testing::HasSubstr(text)); }

TEST(VerifyStep, TrustsCountsOnlyWhereWritesDoWhatTheySay) {
  Plan plan = two_column_plan();
  EXPECT_EQ(choose_proof(plan, false), Proof::ConfirmedCounts);
  EXPECT_EQ(choose_proof(plan, true), Proof::MatchAgain);
  plan.table.plain = false;
  EXPECT_EQ(choose_proof(plan, false), Proof::MatchAgain);
  plan.rules = rules_of("append");
  EXPECT_EQ(choose_proof(plan, false), Proof::TableSize);
}

TEST(VerifyStep, RefusesUnconfirmedWrites) {
  const Table table{.name = "t"};
  Writes writes;
  writes[Operation::Update] = {3, 3};
  EXPECT_NO_THROW(verify_counts(table, writes, false));
  writes[Operation::Update].confirmed = 2;
  EXPECT_THAT([&] { verify_counts(table, writes, false); }, fails_with("took 2 of 3 updates"));
  EXPECT_THROW(verify_counts(table, writes, true), RetryableError);
}

TEST(VerifyStep, ChecksTheSizeOfAViewWhoseCountsMayBeFalse) {
  EXPECT_NO_THROW(verify_size({.name = "t"}, 3, 2));
  EXPECT_THAT([] { verify_size({.name = "t", .counts_may_lie = true}, 3, 2); },
              fails_with("has 2 rows where it should have 3"));
}

TEST(VerifyStep, ASecondMatchMayFindOnlyWhatWasRefused) {
  Steps steps;
  const Plan plan = two_column_plan(rules_of("sync"));
  const Rows records{"1|11", "3|30"};
  const Matched first = steps.match(plan, records, {"1|10", "2|20"});
  Writes writes;
  const auto verify = [&](const Rows& table, RefusedRecords refused) {
    return verify_second_match(plan, first, steps.match(plan, records, table), writes, refused);
  };
  EXPECT_EQ(verify({"1|11", "3|30"}, {}), 0);
  EXPECT_EQ(verify({"1|10"}, {.inserts = 1, .updates = 1}), 0);
  EXPECT_EQ(verify({"1|99", "3|30"}, {}), 1);
  EXPECT_THAT([&] { verify({"1|11"}, {}); }, fails_with("cannot be found after the write"));
  EXPECT_THAT([&] { verify({"1|11", "2|20", "3|30"}, {}); }, fails_with("would remain"));
  EXPECT_THAT([&] { verify({"1|11", "3|30", "3|30"}, {}); }, fails_with("twice"));
  writes[Operation::Update] = {1, 0};
  EXPECT_THAT([&] { verify({"1|10", "3|30"}, {}); }, fails_with("did not take the update"));
}

}  // namespace
}  // namespace upsert::test
