// The planner, on a real connection and with no worker process.
#include "loader/planning/planner.h"

#include "tests/steps/step_test.h"
#include "tests/support/target.h"

namespace upsert::test {
namespace {

class InProcessContext final : public PlanningContext {
 public:
  InProcessContext(const std::string& url, RunOptions options)
      : database_(connect_to_target({.url = url})), options_(std::move(options)) {
    database_->begin({});
  }

  const RunOptions& options() const override { return options_; }
  Report& report() override { return report_; }
  std::optional<Table> describe(const std::string& name) override { return database_->catalog().describe(name); }
  std::vector<std::string> table_names() override { return database_->catalog().table_names(); }
  Table define(const Define& request) override { return upsert::define(*database_, request, false); }
  std::vector<std::string> sample(const Sample& request) override { return upsert::sample(*database_, request); }

 private:
  std::unique_ptr<Database> database_;
  RunOptions options_;
  Report report_;
};

class Planning : public DatabaseTest {
 protected:
  Plan plan_for(std::string_view csv, LoadOptions options, const RunOptions& run = {}) {
    options.table = "t";
    const std::vector<Part> parts = list_parts({folder.write("in.csv", csv)}, {});
    InProcessContext context(db.url(), run);
    return plan_load(context, options, parts).plan;
  }

  static Mode mode(const std::string& name) { return {name, rules_of(name)}; }

  /// The key's columns end in `*`, and those that are only read in `?`.
  static Rows names_in(const Plan& plan) {
    Rows names;
    for (const PlanColumn& column : plan.columns) {
      const bool is_key = names.size() < plan.key_size;
      names.push_back(column.name() + (is_key ? "*" : "") + (column.is_filled ? "" : "?"));
    }
    return names;
  }

  Scratch folder;
};
ON_BOTH_ENGINES(Planning);

TEST_P(Planning, PutsTheKeyFirstAndLeavesOutWhatTheFileLacks) {
  db.execute("create table t(v text, other text, a int, b int, primary key (b, a))");
  const Plan plan = plan_for("A,V,b\n", {});
  EXPECT_EQ(names_in(plan), (Rows{"b*", "a*", "v"}));
  EXPECT_TRUE(plan.key_is_unique);
  EXPECT_TRUE(plan.may_look_up);
}

TEST_P(Planning, ScansWithoutAnIndexOrWhereAllRowsMatter) {
  db.execute("create table t(k int primary key, v int)");
  EXPECT_FALSE(plan_for("k,v\n", {.key = {"v"}}).may_look_up);
  EXPECT_FALSE(plan_for("k,v\n", {.mode = mode("sync")}).may_look_up);
  EXPECT_FALSE(plan_for("k,v\n", {.max_changes = Limit{5, true}}).may_look_up);
}

TEST_P(Planning, ReadsWholeRowsOnlyIfAnUndoMayNeedThem) {
  db.execute("create table t(k int primary key, v int, other int)");
  EXPECT_EQ(names_in(plan_for("k,v\n", {.mode = mode("sync")})), (Rows{"k*", "v"}));
  EXPECT_EQ(names_in(plan_for("k,v\n", {}, {.changes = "c"})), (Rows{"k*", "v"}));
  EXPECT_EQ(names_in(plan_for("k,v\n", {.mode = mode("sync")}, {.changes = "c"})), (Rows{"k*", "v", "other?"}));
}

TEST_P(Planning, NeedsAKeyUnlessTheRulesDoWithout) {
  db.execute("create table t(a int, b int)");
  EXPECT_THAT([&] { plan_for("a,b\n", {}); }, testing::ThrowsMessage<Failure>(testing::HasSubstr("no primary key")));
  EXPECT_EQ(names_in(plan_for("a,b\n", {.mode = mode("append")})), (Rows{"a", "b"}));
  const Plan sync = plan_for("a,b\n", {.mode = mode("sync")});
  EXPECT_TRUE(sync.keyless);
  EXPECT_EQ(names_in(sync), (Rows{"a*", "b*"}));
}

TEST_P(Planning, MakesAMissingTableOnlyIfAsked) {
  EXPECT_THAT([&] { plan_for("k,v\n1,x\n", {}); }, testing::ThrowsMessage<Failure>(testing::HasSubstr("no table")));
  const Plan plan = plan_for("k,v\n1,x\n", {.key = {"k"}, .create = true});
  EXPECT_TRUE(plan.key_is_unique);
  EXPECT_EQ(plan.columns.at(0).type().type, Type::Integer);
  EXPECT_EQ(plan.columns.at(1).type().type, Type::Text);
}

}  // namespace
}  // namespace upsert::test
