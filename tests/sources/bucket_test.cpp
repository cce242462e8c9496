// S3 buckets, which only a recent rclone can serve.
#include <csignal>

#include "tests/sources/archives.h"
#include "tests/sources/remote_fixture.h"

namespace upsert::test {
namespace {

class Bucket : public RemoteTest {
 protected:
  void point_at(const std::string& port) {
    launch.environment["AWS_ENDPOINT_URL"] = launch.environment["AWS_ENDPOINT_URL_S3"] = "http://127.0.0.1:" + port;
  }

  std::string serve_s3(const std::string& cache_time = "0") {
    const std::string port = serve("s3", {"--auth-key=TESTKEY,BUCKETSECRET", "--dir-cache-time=" + cache_time});
    point_at(port);
    return port;
  }
};
ON_SQLITE(Bucket);

TEST_P(Bucket, ABucketHasFilesGlobsFoldersAndArchives) {
  served.write("bucket/px_9.csv", "k,v\n1,nine\n");
  served.write("bucket/px_10.csv", "k,v\n1,ten\n");
  served.write("bucket/out/v=a%2Fb é/part-0.csv", "k\n2\n");
  served.write("bucket/out/v=c/part-0.csv", "");
  served.write("bucket/out/_SUCCESS", "");
  served.write("bucket/feed.zip", archive_of({{"a.csv", "k\n3\n"}, {"b.csv", "k\n4\n"}}));
  point_at(front_for(serve_s3()));
  expect_success(fetch("s3://bucket/px_*.csv"), {.inserts = 1, .duplicates = 1});
  expect_table({"1|ten"});
  expect_success(fetch("s3://bucket/out --mode sync"), {.inserts = 1, .deletes = 1});
  expect_table({"2|a/b é"});
  expect_success(fetch("s3://bucket/out/v=a*"), {.unchanged = 1});
  const std::ptrdiff_t before = fetches();
  expect_success(fetch("s3://bucket/feed.zip/a.csv s3://bucket/feed.zip/b.csv"), {.inserts = 2});
  EXPECT_EQ(fetches() - before, 1);
}

TEST_P(Bucket, ABadObjectChangesNothing) {
  for (const char* name : {"cut", "replaced"}) served.write(fmt::format("bucket/{}.csv", name), "k,v\n1,a\n2,a\n3,a\n");
  point_at(front_for(serve_s3()));
  expect_refused("s3://bucket/missing.csv", {5, {}, {"s3://bucket/missing.csv"}});
  expect_success(fetch("s3://bucket/missing.csv --optional"), {});
  expect_refused("s3://bucket/cut.csv", {5, {}, {"s3://bucket/cut.csv"}});
  expect_refused("s3://bucket/replaced.csv", {5, {}, {"s3://bucket/replaced.csv", "changed"}});
  expect_refused("s3://TESTKEY:BUCKETSECRET@bucket/cut.csv", {2, {}, {"environment"}});
  launch.environment["AWS_SECRET_ACCESS_KEY"] = "WRONGSECRET";
  expect_refused("s3://bucket/cut.csv --optional", {2, {}, {"s3://bucket/cut.csv", "credentials"}});
}

TEST_P(Bucket, ASignalEndsAFetch) {
  served.write("bucket/stalled.csv", "k,v\n1,a\n");
  point_at(front_for(serve_s3()));
  for (const int signal : {SIGTERM, SIGKILL}) {
    const std::ptrdiff_t before = fetches();
    Process load = start("load s3://bucket/stalled.csv --table t");
    wait_until("the fetch", [&] { return fetches() > before; });
    if (signal == SIGKILL) {
      ::kill(-load.pid(), signal);
      finish(load);
    } else {
      load.signal(signal);
      EXPECT_EQ(finish(load).exit, 143);
      EXPECT_EQ(spool.entries(), Texts{});
    }
  }
  // This run also removes what the killed one has left.
  expect_refused("s3://bucket/stalled.csv --deadline 2", {5, {}, {"deadline"}});
}

TEST_P(Bucket, AnInboxOfAThousandFetchesOnlyWhatIsNew) {
  for (int k = 1; k <= 1005; ++k) served.write(fmt::format("bucket/in/{}.csv", k), fmt::format("k\n{}\n", k));
  const std::string line = "s3://bucket/in --once --log-table log";
  serve_s3("1h");
  expect_success(fetch(line), {.inserts = 1005});
  served.write("bucket/in/new.csv", "k\n0\n");
  servers.clear();  // Its cache made the first load quick, but would hide the new file.
  home.write("s3", "");
  point_at(front_for(serve_s3("1h")));
  Process first = start("load --table t --json " + line);
  Process second = start("load --table t --json " + line);
  EXPECT_EQ(finish(first).report().counts().selects() + finish(second).report().counts().selects(), 1);
  const std::ptrdiff_t by_both = fetches();
  EXPECT_LE(by_both, 2);
  expect_success(fetch(line), {});
  EXPECT_EQ(fetches(), by_both);
}

TEST_P(Bucket, OnceLearnsResentFilesAndRepeatedSyncs) {
  served.write("bucket/in/a.csv", "k,v\n1,a\n");
  served.write("bucket/in/b.csv", "k,v\n2,a\n");
  for (const char* name : {"_SUCCESS", "empty.csv"}) served.write(std::string("bucket/in/") + name, "");
  served.write("bucket/in/notes.md", "never fetched");
  point_at(front_for(serve_s3()));
  const auto expect_load = [&](const std::string& flags, const Counts& counts, std::ptrdiff_t fetched) {
    const std::ptrdiff_t before = fetches();
    expect_success(fetch("s3://bucket/in/ --once --log-table log " + flags), counts);
    EXPECT_EQ(fetches() - before, fetched);
  };
  expect_load("--mode sync", {.inserts = 2}, 2);
  expect_load("--mode sync", {}, 0);
  served.write("bucket/in/b.csv", "k,v\n3,a\n");
  expect_load("--mode sync", {.inserts = 1, .unchanged = 1, .deletes = 1}, 2);
  expect_load("", {.unchanged = 2}, 2);
  served.write("bucket/in/resent.csv", "k,v\n1,a\n");
  expect_load("--resent skip", {}, 1);
  expect_load("", {}, 0);
}

TEST_P(Bucket, LatestFetchesOneFileAndAgeIsTheStores) {
  for (const int day : {9, 10}) served.write(fmt::format("bucket/in/{}.csv", day), fmt::format("k\n{}\n", day));
  for (const auto& each : std::filesystem::directory_iterator(served.path("bucket/in"))) {
    std::filesystem::last_write_time(each, each.last_write_time() - std::chrono::hours(3));
  }
  point_at(front_for(serve_s3()));
  expect_refused("s3://bucket/in/ --max-age 2h", {5, {}, {"3.0 hours"}});
  expect_success(fetch("s3://bucket/in/ --latest --max-age 4h"), {.inserts = 1});
  expect_table({"10|~"});
  EXPECT_EQ(fetches(), 1);
}

TEST_P(Bucket, AChangesFileInTheBucketIsUndoneFromThere) {
  serve_s3();
  folder.write("a.csv", "k,v\n1,a\nx,b\n");
  const Outcome loaded = fetch(
      "a.csv --changes s3://bucket/changes/ --rejects s3://bucket/bad.jsonl --max-rejects 1 "
      "--report s3://bucket/report.html --log-table log");
  expect_success(loaded, {.inserts = 1, .rejects = 1});
  const std::string changes = loaded.report().at("/changes");
  expect_rows("select changes_file from log", {changes});
  expect_mentions(served.read("bucket/bad.jsonl"), {"\"line\":3"});
  expect_mentions(served.read("bucket/report.html"), {"</html>"});
  expect_refused("a.csv --changes " + changes, {2, {}, {"never overwritten"}});
  expect_success(checked("undo " + changes), {.deletes = 1});
  expect_table({});
}

TEST_P(Bucket, TheCronJobSampleLoadsWhatIsNewAndKeepsItsChanges) {
  const std::string sample = read_file(source_path("samples/kubernetes/cronjob.yaml"));
  const std::size_t start = sample.find("args:");
  const std::string arguments = sample.substr(start, sample.find("envFrom:") - start);
  const std::regex item(R"(\n +- (\S+))");
  std::string line;
  for (std::sregex_iterator each(arguments.begin(), arguments.end(), item), end; each != end; ++each) {
    line += each->str(1) + ' ';
  }
  db.execute(read_file(source_path("samples/stocks/stocks.sql")));
  served.write("stocks/inbox/monday.csv", read_file(source_path("samples/stocks/stocks_update_1.csv")));
  serve_s3();
  launch.environment["HOME"] = "/nonexistent";  // As in the image.
  const Outcome first = run(line);
  expect_success(first, {.inserts = 5, .changed = 3, .unchanged = 4});
  expect_success(run(line), {});
  expect_success(checked("undo " + first.report().at("/changes")), {.changed = 3, .deletes = 5});
}

TEST_P(Bucket, NothingIsCommittedWithoutItsFilesAndAFailedRunLeavesNoChanges) {
  serve_s3();
  folder.write("a.csv", "k,v\n1,a\n");
  use_rclone(
      fmt::format(R"(case "$*" in copyto*refused*) echo "Error 403" >&2; exit 1;; esac; exec '{}' "$@")", client()));
  expect_refused("a.csv --changes s3://bucket/refused.jsonl", {2, {}, {"s3://bucket/refused.jsonl"}});
  expect_refused("a.csv --changes s3://bucket/c.jsonl --rejects s3://bucket/refused --max-rejects 1", {2, {}, {}});
  EXPECT_EQ(files_in("bucket"), Texts{});
}

TEST_P(Bucket, AnExportReplacesItsPartitions) {
  db.execute("insert into t values (1, 'a'), (2, 'b/c')");
  served.write("bucket/out/v=a/part-7.csv", "k\n9\n");
  served.write("bucket/out/v=other/part-7.csv", "k\n8\n");
  serve_s3();
  EXPECT_EQ(checked("export --table t --to s3://bucket/out --partition-by v --format csv").exit, 0);
  EXPECT_EQ(files_in("bucket/out"), (Texts{"v=a/part-0.csv", "v=b%2Fc/part-0.csv", "v=other/part-7.csv"}));
  EXPECT_EQ(checked("export --table t --to s3://bucket/all.csv.gz").exit, 0);
  expect_success(fetch("s3://bucket/all.csv.gz s3://bucket/out"), {.inserts = 1, .unchanged = 2, .duplicates = 2});
}

TEST_P(Bucket, OptionalCoversOnlyANameThatMatchesNothing) {
  served.write("bucket/headless.csv", "k\n1\n");
  const std::string port = front_for(serve_s3());
  point_at(port);
  launch.environment["RCLONE_CONFIG"] = home.write(
      "rclone.conf", "[box]\ntype = s3\nprovider = Other\nenv_auth = true\nendpoint = http://127.0.0.1:" + port);
  for (const std::string root : {"s3://", "rclone:box:"}) {
    for (const char* path : {"/in/", "/in/a.csv", "/*.json"}) {
      expect_success(fetch(root + "bucket" + path + " --optional"), {});
      expect_refused(root + "misspelt" + path + " --optional", {2, {}, {"no bucket", "misspelt"}});
    }
  }
  expect_refused("s3://bucket/headless.csv --optional", {5, {}, {"headless.csv"}});
}

TEST_P(Bucket, ItsETagsNeedNotBeChecksums) {
  served.write("kms/in/a.csv", "k,v\n1,a\n");
  point_at(front_for(serve_s3()));
  expect_success(fetch("s3://kms/in/ --changes s3://kms/changes.jsonl"), {.inserts = 1});
  expect_success(checked("undo s3://kms/changes.jsonl"), {.deletes = 1});
}

TEST_P(Bucket, AGzipFileMayHaveThatEncoding) {
  run_program({"gzip", served.write("bucket/encoded.csv", "k\n1\n")});
  point_at(front_for(serve_s3()));
  expect_success(fetch("s3://bucket/encoded.csv.gz"), {.inserts = 1});
}

TEST_P(Bucket, ALoadIsWholeHoweverItsLinksBreak) {
  point_at(relay_to(serve_s3()));
  check_whole_input(db, 4, [&](Round& round) {
    served.write("bucket/in/a.csv", round.csv());
    cut_links(round, round.csv().size() + 2000);
    return exit_of(round.chance.pick({"s3://bucket/in/a.csv", "s3://bucket/in"}) + " --optional", round);
  });
}

}  // namespace
}  // namespace upsert::test
