// Which files a load reads.
#include <filesystem>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class Inputs : public LoadTest {
 protected:
  Inputs() { db.execute("create table t(k int)"); }
};
ON_SQLITE(Inputs);

TEST_P(Inputs, TwoStarsReachEveryFolderAndAPathCountsOnce) {
  for (int k = 0;
       const char* name : {"in/a.csv", "in/x/b.csv", "in/x/y[1]/z/c.csv", "in/.hidden/d.csv", "in/x/e.txt"}) {
    folder.write(name, fmt::format("k\n{}\n", ++k));
  }
  for (const std::string names : {"in/**/*.csv", "in/**.csv", "**/?.csv in/*/*.csv ./in/a.csv"}) {
    db.execute("delete from t");
    expect_success(run("load " + names + " --table t --mode append --json"), {.inserts = 3});
    expect_table({"1", "2", "3"});
  }
}

TEST_P(Inputs, TwoStarsFollowLinksToFoldersButNotInCircles) {
  folder.write("in/x/a.csv", "k\n1\n");
  folder.write("elsewhere/b.csv", "k\n2\n");
  std::filesystem::create_directory_symlink("../elsewhere", folder.path("in/link"));
  std::filesystem::create_directory_symlink("..", folder.path("in/x/up"));
  expect_success(run("load in/**/*.csv --table t --mode append --json"), {.inserts = 2});
}

TEST_P(Inputs, ThousandsOfFilesNeedFewDescriptors) {
  for (int k = 0; k < 2000; ++k) folder.write(fmt::format("{}.csv", k), fmt::format("k\n{}\n", k));
  run_program({"sh", "-c", R"(ulimit -n 64; exec "$0" load '*.csv' --table t --key k --log-table runs --db "$1")",
               upsert_executable(), url},
              launch);
  expect_rows("select count(*) from t", {"2000"});
}

}  // namespace
}  // namespace upsert::test
