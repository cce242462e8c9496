// A table into partition folders.
#include <csignal>

#include "tests/export/fixture.h"

namespace upsert::test {
namespace {

class ExportedPartitions : public ExportTest {
 protected:
  /// Returns once `exporter`, which has very many partitions to write, has staged some.
  void await_staged_files(Process& exporter) const {
    wait_until("a staged partition", [&] {
      if (!exporter.running()) throw std::runtime_error("the export ended");
      return std::ranges::any_of(tree(), [](const auto& file) { return file.first.starts_with("out/.upsert"); });
    });
  }

  const std::string by_p = "--to out --partition-by p --format csv";
};
ON_BOTH_ENGINES(ExportedPartitions);

TEST_P(ExportedPartitions, AreNamedAsHiveNamesThem) {
  db.execute(
      "create table t(k int, p text); insert into t values (9, 'a'), (2, null), (3, ''), (4, '../x=1%: é'), "
      "(5, '__HIVE_DEFAULT_PARTITION__'), (1, 'a'), (7, 'ab')");
  EXPECT_EQ(exported(by_p).at("/export"), R"({"table":"t","to":"out","rows":7,"partitions":6})");
  EXPECT_EQ(tree(), (Tree{{"out/p=a/part-0.csv", "k\n9\n1\n"},
                          {"out/p=ab/part-0.csv", "k\n7\n"},
                          {"out/p=__HIVE_DEFAULT_PARTITION__/part-0.csv", "k\n2\n"},
                          {"out/p=/part-0.csv", "k\n3\n"},
                          {"out/p=..%2Fx%3D1%25%3A é/part-0.csv", "k\n4\n"},
                          {"out/p=%5F_HIVE_DEFAULT_PARTITION__/part-0.csv", "k\n5\n"}}));
}

TEST_P(ExportedPartitions, ReplaceOnlyTheirOwnFoldersAndAllOfThose) {
  db.execute("create table t(p int, k int); insert into t values (1, 10), (2, 20)");
  for (const char* name : {"p=1/part-0.csv", "p=2/part-7.json", "p=2/deep/x", "p=3/part-0.csv", "notes"}) {
    folder.write(std::string("out/") + name, "old");
  }
  exported(by_p);
  EXPECT_EQ(tree(), (Tree{{"out/p=1/part-0.csv", "k\n10\n"},
                          {"out/p=2/part-0.csv", "k\n20\n"},
                          {"out/p=3/part-0.csv", "old"},
                          {"out/notes", "old"}}));
}

TEST_P(ExportedPartitions, LoadBackUnderTheirScopeAndAreEmptiedWithIt) {
  db.execute("create table t(p date, k int); insert into t values ('2026-05-02', 1), ('2026-05-02T00:00:00', 2)");
  exported("--to out --partition-by p --format jsonl.gz");
  EXPECT_EQ(run("load out/p=2026-05-02/part-0.jsonl.gz --scope p=2026-05-02 --key k --json").report().counts(),
            Counts{.unchanged = 2});
  db.execute("delete from t");
  exported(by_p + " --scope p=2026-05-02");
  exported(by_p + " --scope p=2026-05-03");
  EXPECT_EQ(tree(), (Tree{{"out/p=2026-05-02/part-0.csv", "k\n"}}));
}

TEST_P(ExportedPartitions, KeepTheTablesOrderInLittleMemory) {
  constexpr int kRows = 60'000;
  constexpr int kPartitions = 50;
  db.execute(fmt::format("create table t as select n, n % {} as p from ({}) c", kPartitions, counting_to(kRows)));
  Tree expected;
  for (int n = 1; n <= kRows; ++n) {
    expected.try_emplace(fmt::format("out/p={}/part-0.csv", n % kPartitions), "n\n").first->second +=
        fmt::format("{}\n", n);
  }
  exported(by_p + " --memory 42M");
  EXPECT_TRUE(tree() == expected);
}

TEST_P(ExportedPartitions, AllStayAsTheyWereIfOneIsRefused) {
  db.execute("create table t(p text, k int); insert into t values ('a', 1), ('b', 2)");
  const Tree before{{"out/p=a/part-0.csv", "old"}, {"out/p=b", "a file"}};
  for (const auto& [name, content] : before) folder.write(name, content);
  expect_refused(by_p, 2, "it is not a folder");
  db.execute(fmt::format("update t set p = '{}' where k = 2", std::string(300, 'b')));
  expect_refused(by_p, 2, "too long");
  expect_refused("--to out --partition-by p", 2, "needs --format");
  expect_refused("--to out --partition-by p --format csv.rar", 2, "unknown format");
  expect_refused("--to out --partition-by q --format csv", 2, "--partition-by");
  EXPECT_EQ(tree(), before);
}

TEST_P(ExportedPartitions, SurviveAKillWhoseLeftoversTheNextExportRemoves) {
  db.execute(fmt::format("create table t as select n, n as p from ({}) c", counting_to(100'000)));
  folder.write("out/p=1/part-0.csv", "old");
  Process killed = start("export " + by_p);
  await_staged_files(killed);
  killed.signal(SIGSTOP);

  exported(by_p + " --scope p=2");
  EXPECT_THAT(tree(), testing::Contains(testing::Key(testing::StartsWith("out/.upsert")))) << "its owner is alive";

  killed.signal(SIGKILL);
  finish(killed);
  exported(by_p + " --scope p=2");
  EXPECT_EQ(tree(), (Tree{{"out/p=1/part-0.csv", "old"}, {"out/p=2/part-0.csv", "n\n2\n"}}));
}

TEST_P(ExportedPartitions, StayAsTheyWereAfterSigint) {
  db.execute(fmt::format("create table t as select n, n as p from ({}) c", counting_to(100'000)));
  folder.write("out/p=1/part-0.csv", "old");
  Process exporter = start("export " + by_p);
  await_staged_files(exporter);
  exporter.signal(SIGINT);
  EXPECT_EQ(finish(exporter).exit, 130);
  EXPECT_EQ(tree(), (Tree{{"out/p=1/part-0.csv", "old"}}));
}

TEST(PartitionsOfAFile, NeverReplaceTheFolderOfTheDatabase) {
  const Scratch folder;
  folder.write("p=1/in.csv", "k,p\n1,1\n");
  const auto run = [&](const std::string& line) {
    return run_upsert(words(line + " --db p=1/t.db --table t"), {.folder = folder.path()});
  };
  ASSERT_EQ(run("load p=1/in.csv --create --key k").exit, 0);
  EXPECT_THAT(run("export --to . --partition-by p --format csv").err, testing::HasSubstr("overwrite the database"));
  EXPECT_TRUE(std::filesystem::exists(folder.path("p=1/t.db")));
}

}  // namespace
}  // namespace upsert::test
