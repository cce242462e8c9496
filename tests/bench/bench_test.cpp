// The benchmark at a toy size. It fails by itself when upsert and a baseline leave different tables.
#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/scratch.h"
#include "tests/support/upsert.h"

namespace upsert::test {
namespace {

using testing::HasSubstr;

class Benchmark : public testing::Test {
 protected:
  std::string measure(const std::string& line) const {
    // PostgreSQL's user has to reach its own folder inside.
    std::filesystem::permissions(work.path(), std::filesystem::perms::others_exec, std::filesystem::perm_options::add);
    Arguments command = words("python3 -B -m bench " + line + " --runs 1");
    command.insert(command.end(), {"--upsert", upsert_executable(), "--work", work.path()});
    return run_program(command, {.folder = source_path("")});
  }

  Scratch work;
};

TEST_F(Benchmark, RacesOnBothDatabases) {
  const std::string table = measure("race --rows 600 --workload churn append --floor --svg " + work.path("chart.svg"));
  EXPECT_THAT(table, HasSubstr("| SQLite | trades | churn |"));
  EXPECT_THAT(table, HasSubstr("| PostgreSQL | trades | append |"));
  EXPECT_THAT(work.read("chart.svg"), HasSubstr("PostgreSQL"));
}

TEST_F(Benchmark, AgreesWithTheBaselineOnEveryShapeAndFormat) {
  EXPECT_THAT(measure("race --rows 600 --engine sqlite --workload nightly --no-memory --format jsonl json csv.gz "
                      "--shape orders wide long-text no-index sorted stamped events"),
              HasSubstr("| SQLite | stamped | nightly | `upsert .csv.gz` |"));
}

TEST_F(Benchmark, ChecksTheCountsOfItsLargeLoads) {
  EXPECT_THAT(measure("look-up --engine sqlite --rows 40000"), HasSubstr("| SQLite | 1,000 | 40,000 |"));
  EXPECT_THAT(measure("big-file --engine sqlite --gb 0.002"), HasSubstr("| 40,400 | 40,000 |"));
}

TEST_F(Benchmark, CountsWhatCrossesALinkAndWhatEachProcessSpends) {
  EXPECT_THAT(measure("race --rows 600 --workload delta --no-memory --link 100 2"), HasSubstr("| Round trips |"));
  EXPECT_THAT(measure("cores --rows 600 --engine postgres --workers 2"), HasSubstr("| PostgreSQL | trades | 2 |"));
}

TEST_F(Benchmark, AgreesWithHandWrittenJobs) {
  EXPECT_THAT(measure("jobs --rows 600 --engine sqlite"), HasSubstr("| SQLite | Nightly, with `--history` |"));
}

TEST_F(Benchmark, AgreesWithSqlOnEveryDesign) {
  EXPECT_THAT(measure("designs --rows 1500 --engine sqlite"), HasSubstr("| SQLite | A tenth of a tree moves"));
  EXPECT_THAT(measure("designs --rows 1500 --engine postgres --design partitions arrays orphans"),
              HasSubstr("| PostgreSQL | Nightly, with two array columns |"));
}

TEST_F(Benchmark, CopiesAShopAsItsBaselinesDo) {
  EXPECT_THAT(measure("copy --rows 1000 --link 100 0 --source link mariadb"),
              HasSubstr("| MariaDB, 100 Mbit/s, 0 ms | copy --tracked-by |"));
}

TEST_F(Benchmark, LoadsNestedRecordsAsItDoesFlatOnes) {
  EXPECT_THAT(measure("nested --engine sqlite --rows 600"), HasSubstr("| `--flatten` |"));
}

TEST_F(Benchmark, TimesEveryFeature) {
  std::string arguments = "features --engine sqlite --rows 100";
#ifdef __SANITIZE_ADDRESS__
  arguments += " --interface command job http";  // Python cannot load a library that has the sanitizer.
#endif
  EXPECT_THAT(measure(arguments), testing::ContainsRegex(R"(\| \.xlsx \| [0-9])"));
}

TEST_F(Benchmark, MeasuresTheService) {
  EXPECT_THAT(measure("race --rows 600 --engine sqlite --workload nightly --alone --no-memory --served"),
              HasSubstr("| `upsert serve` |"));
}

}  // namespace
}  // namespace upsert::test
