// A new key that is probably a stored one, spelt a little differently.
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class LookAlikes : public LoadTest {
 protected:
  LookAlikes() { db.execute("create table t(shop int, code text, v int)"); }

  void store(const std::string& code) { db.execute("delete from t; insert into t values (1, '" + code + "', 0)"); }
};
ON_BOTH_ENGINES(LookAlikes);

TEST_P(LookAlikes, AreRefusedShowingBothSpellings) {
  const std::vector<std::pair<std::string, std::string>> twins{
      {"Oslo", "OSLO"}, {"Oslo ", "Oslo"},  {"Acme Inc.", "Acme Inc"}, {"00742", "742"},
      {"742", "0742"},  {"ÄRGER", "ärger"}, {"Zo\u00eb", "Zoe\u0308"}, {"\uFB01n", "fin"}};
  for (const auto& [stored, sent] : twins) {
    store(stored);
    expect_failure(load("shop,code,v\n1," + sent + ",1\n", "--key shop,code --workers 3"),
                   {.exit = 4, .mentions = {stored, sent, "--exact-keys"}});
  }
}

TEST_P(LookAlikes, IncludeEmptyTextForNull) {
  store("");
  expect_refusal("shop,code,v\n1,,1\n", "--key shop,code", {.exit = 4, .mentions = {"--exact-keys"}});
  expect_load("shop,code,v\n1,\"\",1\n", "--key shop,code", {.changed = 1});
}

TEST_P(LookAlikes, AreRefusedUnderSyncToo) {
  store("Oslo");
  expect_refusal("shop,code,v\n1,oslo,1\n", "--key shop,code --mode sync", {.exit = 4, .mentions = {"--exact-keys"}});
}

TEST_P(LookAlikes, AreAllowedOnRequest) {
  store("Oslo");
  expect_load("shop,code,v\n1,oslo,1\n", "--key shop,code --exact-keys", {.inserts = 1});
  expect_table({"1|Oslo|0", "1|oslo|1"});
}

TEST_P(LookAlikes, AreMeantWhenTheFileNamesBoth) {
  store("Oslo");
  expect_load("shop,code,v\n1,oslo,1\n1,Oslo,0\n", "--key shop,code", {.inserts = 1, .unchanged = 1});
}

TEST_P(LookAlikes, NeedEveryOtherPartOfTheKeyToMatch) {
  store("Oslo");
  expect_load("shop,code,v\n2,oslo,1\n1,Os lo,1\n1,Oslo0,1\n", "--key shop,code", {.inserts = 3});
}

TEST_P(LookAlikes, DoNoHarmWhereNothingIsInserted) {
  store("Oslo");
  expect_load("shop,code,v\n1,oslo,1\n", "--key shop,code --mode update", {.skipped = 1});
}

}  // namespace
}  // namespace upsert::test
