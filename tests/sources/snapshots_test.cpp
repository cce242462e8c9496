// Folders that gather a file for each night: overlapping snapshots, --latest and --max-age.
#include <chrono>
#include <filesystem>

#include "tests/behaviour/harness/load_test.h"
#include "tests/sources/archives.h"

namespace upsert::test {
namespace {

class Snapshots : public LoadTest {
 protected:
  Snapshots() { db.execute("create table t(k int primary key, v text)"); }

  static std::string line(const std::string& rest) { return "load --table t --json " + rest; }
  void write_keys(const std::string& name, int first, int last) const {
    folder.write(name, "k\n" + for_numbers(first, last, "{0}\n"));
  }
  void make_old(const std::string& name, int minutes) const {
    std::filesystem::last_write_time(folder.path(name),
                                     std::filesystem::file_time_type::clock::now() - std::chrono::minutes(minutes));
  }
};
ON_BOTH_ENGINES(Snapshots);

TEST_P(Snapshots, ASyncRefusesTwoFilesThatShareMostOfTheirKeys) {
  write_keys("in/1.csv", 1, 3000);
  write_keys("in/2.csv", 1400, 2000);
  write_keys("in/3.csv", 1500, 4499);
  const std::string sync = line("in --mode sync --workers 2 --batch-size 100");
  expect_refused_run(sync, {4, {}, {"in/1.csv and in/3.csv", "1501 keys", "--latest"}});
  EXPECT_EQ(run(sync + " --dry-run --duplicates last").exit, 0);
  EXPECT_EQ(run(line("in --dry-run")).exit, 0);
  write_keys("in/3.csv", 1501, 4500);
  expect_success(run(sync), {.inserts = 4500, .duplicates = 2101});
}

TEST_P(Snapshots, FewKeysSayNothing) {
  for (const char* name : {"a.csv", "b.csv"}) folder.write(name, "k\n" + for_numbers(1, 10, "{0}\n{0}\n"));
  expect_run(line("a.csv b.csv --mode sync"), {.inserts = 10, .duplicates = 30});
}

TEST_P(Snapshots, LatestReadsTheLastByNameUnlessAnotherIsMuchNewer) {
  write_keys("in/9.csv", 1, 3);
  write_keys("in/10.csv", 2, 3);
  folder.write("in/notes.md", "no data");
  folder.write("in/_SUCCESS", "");
  make_old("in/10.csv", 70);
  expect_refused_run(line("in --latest"), {4, {}, {"in/10.csv", "in/9.csv"}});
  make_old("in/10.csv", 50);
  expect_run(line("in --latest --mode sync"), {.inserts = 2});
  expect_run(line("in/10.csv in/9.csv in/_* --latest --once --log-table log"), {.unchanged = 2});
  expect_run(line("in --latest --once --log-table log"), {});
  expect_run(line("none/ --latest --optional"), {});
}

TEST_P(Snapshots, LatestIsTheLastMemberOfTheLastArchive) {
  folder.write("1.zip", archive_of({{"a.csv", "k\n1\n"}}));
  folder.write("2.zip", archive_of({{"a.csv", "k\n2\n"}, {"b.csv", "k\n3\n"}}));
  expect_run(line("*.zip/*.csv --latest --max-age 1h"), {.inserts = 1});
  expect_rows("select k from t", {"3"});
}

TEST_P(Snapshots, MaxAgeJudgesTheNewestFile) {
  const std::string night = line("in --max-age 26h --once --optional --log-table log");
  expect_refused_run(night, {5, {}, {"no file", "--max-age 26h"}});
  write_keys("in/1.csv", 1, 1);
  write_keys("in/2.csv", 2, 2);
  make_old("in/1.csv", 25 * 60);
  make_old("in/2.csv", 50 * 60);
  expect_run(night, {.inserts = 2});
  make_old("in/1.csv", 27 * 60);
  folder.write("in/notes.md", "no data");
  expect_refused_run(night, {5, {}, {"in/1.csv", "27.0 hours"}});
  expect_refused_run(line("in --max-age 26"), {2, {}, {"26h"}});
  expect_refused_run(line("- --max-age 1d"), {2, {}, {"unknown"}});
}

TEST_P(Snapshots, TheFullLoadOfDmsComesBeforeItsChanges) {
  folder.write("dms/LOAD00000001.csv", "I,1,open\nI,2,open\n");
  folder.write("dms/20260501-101500123.csv", "U,1,paid\nD,2,open\n");
  EXPECT_EQ(run(line("dms --columns Op,k,v --delete-when Op=D")).exit, 0);
  expect_table({"1|paid"});
}

}  // namespace
}  // namespace upsert::test
