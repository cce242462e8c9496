// What the build generates and installs.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/database.h"
#include "tests/support/scratch.h"
#include "tests/support/upsert.h"

namespace upsert::test {
namespace {

using testing::HasSubstr;

/// What bash offers for the last word of `line`.
std::string completions(const std::string& line) {
  Arguments command{"/bin/bash", "-c",
                    "source '" UPSERT_BUILD R"(/packaging/upsert.bash'; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); )"
                    R"(_upsert upsert "${@: -1}" "${@: -2:1}"; printf %s "${COMPREPLY[*]}")",
                    "bash"};
  std::ranges::copy(words(line), std::back_inserter(command));
  return run_program(command);
}

TEST(Reference, IsCurrent) {
  EXPECT_EQ(read_file(source_path("docs/reference.md")), read_file(UPSERT_BUILD "/packaging/reference.md"))
      << "run: scripts/build release reference";
}

TEST(Samples, AlertOnAJobThatHasNotSucceededSinceItWasDue) {
  const Scratch folder;
  folder.write("alerts.yaml", read_file(source_path("samples/prometheus/alerts.yaml")));
  const std::string cases = folder.write("cases.yaml", R"(
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'kube_cronjob_status_last_schedule_time{cronjob="upsert-fine"}', values: 100+0x300}
      - {series: 'kube_cronjob_status_last_successful_time{cronjob="upsert-fine"}', values: 160+0x300}
      - {series: 'kube_cronjob_status_last_schedule_time{cronjob="upsert-failed"}', values: 100+0x300}
      - {series: 'kube_cronjob_status_last_successful_time{cronjob="upsert-failed"}', values: 40+0x300}
      - {series: 'kube_cronjob_status_last_schedule_time{cronjob="upsert-never"}', values: 100+0x300}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 2h, exp_samples: []}
      - expr: 'count by (cronjob) (ALERTS{alertstate="firing"})'
        eval_time: 4h
        exp_samples: [{labels: '{cronjob="upsert-failed"}', value: 1}, {labels: '{cronjob="upsert-never"}', value: 1}]
)");
  EXPECT_THAT(run_program({PROMTOOL, "test", "rules", cases}), HasSubstr("SUCCESS"));
}

TEST(Completion, OffersCommandsFlagsAndChoices) {
  EXPECT_EQ(completions("upsert ex"), "export");
  EXPECT_EQ(completions("upsert export --part"), "--partition-by");
  EXPECT_EQ(completions("upsert load --part"), "");
  EXPECT_EQ(completions("upsert load in.csv --mode up"), "upsert update");
  EXPECT_EQ(completions("upsert load in"), "");
}

TEST(Version, NamesTheLibraries) {
  const std::string version = run_upsert({"--version"}).out;
  EXPECT_THAT(version,
              testing::MatchesRegex(R"(upsert [0-9.]+ \(.*SQLite 3.*\)\sbuilt with (\S+ [0-9.]+,?\s)+Parquet.*)"));
}

TEST(Install, WorksWhereverItIsMoved) {
  const Scratch folder;
  run_program({CMAKE, "--install", UPSERT_BUILD, "--prefix", folder.path("first")});
  std::filesystem::rename(folder.path("first"), folder.path("moved"));
  EXPECT_FALSE(folder.read("moved/share/man/man1/upsert.1.gz").empty());
  EXPECT_THAT(folder.read("moved/share/bash-completion/completions/upsert"), HasSubstr("--dry-run"));

  const auto run = [&](const std::string& line) {
    return run_program(words(fmt::format("'{}' {} --db t.db --table t", folder.path("moved/bin/upsert"), line)),
                       {.folder = folder.path()});
  };
  folder.write("in.csv", "k,v\n1,a\n");
  EXPECT_THAT(run("load in.csv --create --key k"), HasSubstr("inserts:1"));
#ifdef UPSERT_HAS_PARQUET
  run("export --to out.parquet");
  EXPECT_THAT(run("load out.parquet --key k"), HasSubstr("unchanged:1"));
#endif
}

#ifdef UPSERT_HAS_LIBRARY
TEST(Install, TheSampleFindsTheLibraryWhichFindsItsWorker) {
  const Scratch folder;
  run_program({CMAKE, "--install", UPSERT_BUILD, "--prefix", folder.path("first"), "--component", "program"});
  run_program({CMAKE, "--install", UPSERT_BUILD, "--prefix", folder.path("first"), "--component", "library"});
  std::filesystem::rename(folder.path("first"), folder.path("moved"));
  run_program({CMAKE, "-S", source_path("samples/library"), "-B", folder.path("sample"), "-G", CMAKE_GENERATOR,
               "-DCMAKE_PREFIX_PATH=" + folder.path("moved")},
              {.environment = {{"CXX", CXX}, {"CXXFLAGS", CXX_FLAGS}}});
  run_program({CMAKE, "--build", folder.path("sample")});

  TestDatabase db(Engine::Sqlite);
  db.execute(read_file(source_path("samples/stocks/stocks.sql")));
  const Arguments sample{folder.path("sample/load_stocks"), source_path("samples/stocks/stocks_update_1.csv"),
                         db.url()};
  EXPECT_THAT(run_program(sample), HasSubstr("stocks selects:12 inserts:5 updates:7"));

  // This worker's first frame is the length 5, and then its version.
  folder.write("moved/bin/upsert", "#!/bin/sh\nprintf '\\5\\0\\0\\0\\0\\0\\0\\0%s' 0.0.1\nexec cat >/dev/null\n");
  EXPECT_THAT(Process(sample).wait().err, HasSubstr("is not of the library's version"));
  std::filesystem::remove(folder.path("moved/bin/upsert"));
  EXPECT_THAT(Process(sample).wait().err, HasSubstr("cannot find the upsert executable"));
}
#endif

}  // namespace
}  // namespace upsert::test
