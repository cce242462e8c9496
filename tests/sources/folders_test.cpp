// Folders, their COLUMN=VALUE names, archives and sheets.
#include "tests/behaviour/harness/load_test.h"
#include "tests/sources/archives.h"

namespace upsert::test {
namespace {

class Folders : public LoadTest {
 protected:
  Folders() { db.execute("create table t(day date, k int, v text, primary key (day, k))"); }
  static std::string line(const std::string& rest) { return "load --table t --json " + rest; }
};
ON_BOTH_ENGINES(Folders);

TEST_P(Folders, PartitionsGiveTheirColumnsAndTheKey) {
  folder.write("out/day=2026-05-01/v=a%2Fb/part-0.csv", "k\n1\n");
  folder.write("out/day=2026-05-02/v=__HIVE_DEFAULT_PARTITION__/part-0.csv", "k\n1\n");
  folder.write("out/day=2026-05-03/v=folder/own.csv", "k,v\n1,own\n");
  folder.write("out/day=2026-05-04/v=folder/some.jsonl", "{\"k\":1}\n{\"k\":2,\"v\":null}\n{\"k\":3}\n");
  folder.write("out/_temporary/part-1.csv", "junk");
  folder.write("out/_SUCCESS", "");
  folder.write("out/.part-0.csv.crc", "junk");
  folder.write("out/README.md", "junk");
  expect_mentions(expect_run(line("out --mode sync"), {.inserts = 6}), {"README.md"});
  expect_table({"2026-05-01|1|a/b", "2026-05-02|1|~", "2026-05-03|1|own", "2026-05-04|1|folder", "2026-05-04|2|~",
                "2026-05-04|3|folder"});
  expect_run(line("out/day=*01 out/day=2026-05-03/v=folder/own.csv"), {.unchanged = 2});
}

TEST_P(Folders, AFoldersValueIsCheckedLikeACell) {
  folder.write("out/day=soon/a.csv", "k\n1\n");
  expect_refused_run(line("out"), {3, {2}, {"day=soon/a.csv", "soon"}});
  folder.write("in/dt=2026-05-01/a.csv", "k\n1\n");
  expect_refused_run(line("in --rename dt=day --scope day=2026-05-02"), {3, {2}, {"outside --scope"}});
  folder.write("in/b.csv", "k\n2\n");
  expect_refused_run(line("in --rename dt=day"), {3, {}, {"in/b.csv", "no column \"day\""}});
}

TEST_P(Folders, OnlyFoldersBelowTheNamedOneMakeColumns) {
  folder.write("run=7/out/n=12/a.csv", "k\n1\n");
  expect_run("load run=7/out --table made --create --key n,k --file-column origin --json", {.inserts = 1});
  expect_rows("select n + 1 from made", {"13"});
  expect_rows("select * from made", {"1|run=7/out/n=12/a.csv|12"});
}

TEST_P(Folders, APartitionedExportLoadsBack) {
  db.execute("insert into t values ('2026-05-01', 1, ''), ('2026-05-01', 2, null), ('2026-05-02', 1, ' a=/% ')");
  ASSERT_EQ(run("export --table t --to out --partition-by v --format csv").exit, 0);
  expect_run(line("out --mode sync"), {.unchanged = 3});
}

TEST_P(Folders, EqualFilesOfTwoPartitionsAreBothAppended) {
  folder.write("run=1/day=2026-05-01/a.csv", "k\n1\n");
  folder.write("run=1/day=2026-05-02/a.csv", "k\n1\n");
  expect_success(run(line("run=1 --mode append --log-table log")), {.inserts = 2});
  folder.write("run=2/day=2026-05-02/b.csv", "k\n1\n");
  folder.write("run=2/day=2026-05-03/b.csv", "k\n1\n");
  expect_success(run(line("run=2 --mode append --log-table log")), {.inserts = 1});
}

TEST_P(Folders, FilesComeInNaturalOrderAndARepeatNamesBoth) {
  folder.write("px_9.csv", "k,day,v\n1,2026-05-01,nine\n2,2026-05-01,nine\n");
  folder.write("px_10.csv", "k,day,v\n1,2026-05-01,ten\n");
  expect_mentions(expect_run(line("px_*.csv"), {.inserts = 2, .duplicates = 1}), {"px_10.csv:2", "line 2 of px_9.csv"});
  expect_rows("select v from t", {"ten", "nine"});
  expect_refused_run(line("px_10.csv px_9.csv --duplicates error"), {3, {2}, {"px_9.csv", "line 2 of px_10.csv"}});
}

TEST_P(Folders, TheFileColumnIsWrittenButNotCompared) {
  db.execute("alter table t add origin text");
  folder.write("a.csv", "k,day,v,origin\n1,2026-05-01,x,own\n2,2026-05-01,x,own\n");
  folder.write("b.csv", "k,day,v\n1,2026-05-01,x\n2,2026-05-01,y\n");
  expect_run(line("a.csv --file-column origin"), {.inserts = 2});
  expect_run(line("b.csv --file-column origin"), {.changed = 1, .unchanged = 1});
  expect_rows("select k, origin from t", {"1|a.csv", "2|b.csv"});
  expect_refused_run(line("b.csv --file-column nowhere"), {2, {}, {"--file-column", "nowhere"}});
}

TEST_P(Folders, AnEmptyFileStopsOnlyASyncThatNothingVouchesFor) {
  folder.write("out/day=2026-05-01/a.csv", "k\n1\n");
  folder.write("out/day=2026-05-01/b.csv", "");
  expect_refused_run(line("out/day=2026-05-01/b.csv"), {3, {}, {"empty"}});
  expect_refused_run(line("out --mode sync"), {3, {}, {"b.csv", "_SUCCESS"}});
  expect_mentions(expect_run(line("out"), {.inserts = 1}), {"b.csv", "empty"});
  expect_run(line("out --mode sync --expect-rows 1"), {.unchanged = 1});
  folder.write("out/_SUCCESS", "");
  expect_run(line("out --mode sync"), {.unchanged = 1});
  folder.write("out/day=2026-05-01/c.csv.bz2", "rows that cannot be read");
  expect_refused_run(line("out --mode sync"), {2, {}, {"c.csv.bz2"}});
}

TEST_P(Folders, ACompressedPartWithNothingInItIsEmpty) {
  folder.write("out/day=2026-05-01/a.csv", "k\n1\n");
  run_program({"gzip", folder.write("out/day=2026-05-01/b.csv", "")});
  expect_refused_run(line("out --mode sync"), {3, {}, {"b.csv.gz", "_SUCCESS"}});
  folder.write("out/_SUCCESS", "");
  expect_mentions(expect_run(line("out --mode sync"), {.inserts = 1}), {"b.csv.gz", "empty"});
}

TEST_P(Folders, ARejectedRecordKeepsTheColumnsOfItsFolders) {
  folder.write("run=7/day=2026-05-01/v=__HIVE_DEFAULT_PARTITION__/a.csv", "k\n1\nx\n");
  folder.write("run=7/day=2026-05-01/v=folder/b.csv", "k,V\ny,own\n");
  expect_success(run(line("run=7/day=2026-05-01 --rejects bad.jsonl --max-rejects 2")), {.inserts = 1, .rejects = 2});
  expect_mentions(folder.read("bad.jsonl"), {R"("record":{"k":"x","day":"2026-05-01","v":null})",
                                             R"("record":{"k":"y","V":"own","day":"2026-05-01"})"});
}

TEST_P(Folders, OtherProgramsLeftoversAreNoData) {
  folder.write("out/_day=2026-05-01/a.csv", "k\n1\n");
  for (const char* name : {"_day=2026-05-01/~$a.csv", "_day=2026-05-01_$folder$", "old_$folder$", "_temporary/a.csv"}) {
    folder.write(std::string("out/") + name, "junk");
  }
  folder.write("out/_SUCCESS", "");
  expect_run(line("out --rename _day=day --mode sync"), {.inserts = 1});
  for (const std::string glob : {"out/*", "out/*/*.csv", "out/**"}) {
    expect_run(line(glob + " --rename _day=day --mode sync"), {.unchanged = 1});
  }
}

TEST_P(Folders, ATableThatKeepsDeadFilesIsRefused) {
  const std::map<std::string, std::string> marks{{"Delta", "_delta_log/0.json"},
                                                 {"Hudi", ".hoodie/hoodie.properties"},
                                                 {"Iceberg", "metadata/1.metadata.json"},
                                                 {"Spark", "_spark_metadata/0"}};
  for (const auto& [kind, mark] : marks) {
    const std::string root = fmt::format("lake{0}/{0}", kind);
    const std::string partition = root + (kind == "Iceberg" ? "/data" : "") + "/day=2026-05-01";
    folder.write(partition + "/a.csv", "k\n1\n");
    folder.write(fmt::format("{}/{}", root, mark), "{}");
    for (const std::string& name : {"lake" + kind, root, root + "/**.csv", partition, partition + "/*.csv"}) {
      expect_failure(run(line(name)), {2, {}, {root + '/', "frame"}});
    }
    EXPECT_EQ(run(line(partition + "/a.csv")).exit, 0);
  }
  folder.write("lake.zip", archive_of({{"_delta_log/0.json", "{}"}, {"a.csv", "k,day\n1,2026-05-01\n"}}));
  expect_refused_run(line("lake.zip/"), {2, {}, {"Delta"}});
  folder.write("plain/metadata/notes.md", "no table");
  folder.write("plain/data/a.csv", "k,day\n1,2026-05-01\n");
  expect_run(line("plain/data"), {.unchanged = 1});
}

TEST_P(Folders, AFolderThatIsStillBeingWrittenIsNotReady) {
  folder.write("out/day=2026-05-01/a.csv", "k\n1\n");
  folder.write("out/day=2026-05-02/_temporary/0/a.csv", "k\n1\n");
  std::filesystem::create_directory_symlink("..", folder.path("out/day=2026-05-01/up"));
  for (const std::string name : {"out", "out/day=*/*.csv", "out/**.csv", "out/day=2026-05-02"}) {
    expect_refused_run(line(name + " --optional"), {5, {}, {"day=2026-05-02/", "_temporary"}});
  }
  expect_run(line("out/*01/*.csv"), {.inserts = 1});
  folder.write("out/day=2026-05-02/_SUCCESS", "");
  expect_run(line("out"), {.unchanged = 1});
}

TEST_P(Folders, ASuccessMarkerSaysNothingOfLaterFiles) {
  folder.write("out/day=2026-05-01/a.csv", "k\n1\n");
  const std::string marker = folder.write("out/_SUCCESS", "");
  std::filesystem::last_write_time(marker, std::filesystem::last_write_time(marker) - std::chrono::hours(1));
  expect_run(line("out --mode sync"), {.inserts = 1});
  folder.write("out/day=2026-05-02/a.csv", "");
  expect_refused_run(line("out --mode sync"), {3, {}, {"05-02/a.csv", "empty"}});
  folder.write("out/_temporary/0/a.csv", "k\n2\n");
  expect_refused_run(line("out"), {5, {}, {"_temporary", "newer _SUCCESS"}});
}

TEST_P(Folders, DatabricksPartsCountOnlyWhileTheyAreCommitted) {
  const std::string out = "out/day=2026-05-01/";
  folder.write(out + "part-0-tid-11-a.csv", "k\n1\n");
  folder.write(out + "_committed_11", R"({"added":["part-0-tid-11-a.csv"],"removed":[]})");
  for (const char* name : {"_started_11", "_started_22"}) folder.write(out + name, "");
  expect_run(line("out"), {.inserts = 1});
  folder.write(out + "part-0-tid-22-b.csv", "k\n2\n");
  expect_refused_run(line("out"), {5, {}, {"_committed_22"}});
  folder.write(out + "_committed_22", R"({"added":["part-0-tid-22-b.csv"],"removed":["part-0-tid-11-a.csv"]})");
  expect_refused_run(line("out/*/*.csv"), {2, {}, {"Databricks"}});
  std::filesystem::remove(folder.path(out + "part-0-tid-11-a.csv"));
  expect_run(line("out"), {.inserts = 1});
}

TEST_P(Folders, AnArchivesMembersAreFiles) {
  std::map<std::string, std::string> members{{"stops.txt", "k,day\n99,2026-05-02"}, {"__MACOSX/a.csv", "junk"}};
  for (int k = 1; k <= 20; ++k) members[fmt::format("parts/day=2026-05-01/{}.csv", k)] = fmt::format("k\n{}\n", k);
  const std::string archive = archive_of(members);
  folder.write("feed.zip", archive);
  expect_refused_run(line("feed.zip"), {3, {}, {"21 files", "feed.zip/"}});
  expect_run(line("feed.zip/parts"), {.inserts = 20});
  expect_run(line("*.zip/ feed.zip/**/1?.csv"), {.inserts = 1, .unchanged = 20});
  // The archive's checksum vouches for a last line that has no line end.
  expect_run(line("feed.zip/parts/*/1?.csv feed.zip/*.txt --mode sync"), {.unchanged = 11, .deletes = 10});
  expect_refused_run(line("feed.zip/trips.txt"), {5, {}, {"feed.zip/trips.txt"}});
  expect_refused_run(line("feed.zip/stops.txt --report feed.zip"), {2, {}, {"overwrite"}});
  folder.write("feed.zip", archive.substr(0, archive.size() - 30));
  expect_refused_run(line("feed.zip/stops.txt"), {3, {}, {"cut off"}});
  folder.write("unpacked.zip/a.csv", "k,day\n99,2026-05-02\n");
  expect_run(line("unpacked.zip/a.csv"), {.unchanged = 1});
}

TEST_P(Folders, EachSheetIsAFileOfItsOwnInTheLog) {
  folder.write("book.xlsx", workbook_of({{"Jan", 1}, {"Feb", 2}, {"Mar", 3}}));
  const std::string append = line("book.xlsx --set day=2026-05-01 --mode append --log-table log");
  expect_success(run(append + " --sheet Jan --sheet Mar --sheet jan"), {.inserts = 2});
  expect_success(run(append + " --sheet Mar --sheet Feb"), {.inserts = 1});
  expect_rows("select k from t", {"1", "2", "3"});
  expect_refused_run(append + " --sheet Jan --sheet Apr", {3, {}, {"Apr"}});
}

}  // namespace
}  // namespace upsert::test
