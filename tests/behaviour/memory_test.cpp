// --memory bounds all of a run's processes together, whatever the size of the file, the table or the changes.
#include <algorithm>
#include <chrono>
#include <thread>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr std::int64_t kSanitizerAllowanceKiB = 4 << 20;  // Its shadow memory and quarantine are not the product's.
#else
constexpr std::int64_t kSanitizerAllowanceKiB = 0;
#endif

/// PSS divides a shared page among its users, so that a sum over processes counts it once.
std::int64_t pss_kib(pid_t pid) {
  const std::string summary = read_file(fmt::format("/proc/{}/smaps_rollup", pid));
  const std::size_t field = summary.find("\nPss:");
  return field == std::string::npos ? 0 : std::stoll(summary.substr(field + 5));
}

class Memory : public LoadTest {
 protected:
  Memory() { db.execute("create table t(k int, v text)"); }

  void expect_bounded(const std::string& records, const std::string& flags, const Counts& counts,
                      Where where = Where::current()) {
    expect_run_bounded(loading("k,v\n" + records, "--key k " + flags), counts, where);
  }

  void expect_run_bounded(const std::string& line, const Counts& counts, Where where = Where::current()) {
    Process loader = start(line + " --memory 64M --workers 2");
    std::int64_t peak = 0;
    wait_until("the end of the load", [&] {
      std::int64_t sum = pss_kib(loader.pid());
      for (const pid_t worker : loader.descendants()) sum += pss_kib(worker);
      peak = std::max(peak, sum);
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      return !loader.running();
    });
    expect_success(finish(loader), counts, where);
    EXPECT_GT(peak, 0);
    EXPECT_LE(peak, (64 << 10) + kSanitizerAllowanceKiB) << counts;
  }

  /// 100 MB of records.
  static std::string long_records(const std::string& key, char filling) {
    return for_numbers(1, 100'000, key + "," + std::string(1000, filling) + "\n");
  }
};
ON_BOTH_ENGINES(Memory);

TEST_P(Memory, HoldsForAFileATableAndChangesThatAreEachLarger) {
  expect_bounded(long_records("{0}", 'a'), "", {.inserts = 100'000});
  expect_bounded(long_records("{0}", 'b'), "", {.changed = 100'000});
  expect_bounded("0,c\n", "--mode sync --max-deletes 100%", {.inserts = 1, .deletes = 100'000});
}

TEST_P(Memory, HoldsForMillionsOfShortRecords) {
  expect_bounded(for_numbers(1, 200'000, for_numbers(0, 9, "{{0}}{0},a\n")), "", {.inserts = 2'000'000});
}

TEST_P(Memory, HoldsWhenEveryRecordHasTheSameKey) {
  expect_bounded(long_records("7", 'a') + "7,last\n", "", {.inserts = 1, .duplicates = 100'000});
  expect_table({"7|last"});
}

TEST_P(Memory, HoldsForCellsOfMegabytesAndTheirLookUp) {
  expect_bounded(for_numbers(1, 70, "{0}," + std::string(1'500'000, 'a') + "\n"), "", {.inserts = 70});
  db.execute("insert into t select n + 100, 'b' from " + numbers_to(52'000) + "; create index i on t(k); analyze");
  expect_bounded(for_numbers(1, 70, "{0},c\n"), "--dry-run", {.changed = 70});
}

TEST_P(Memory, HoldsForAnUndoOfEqualRows) {
  expect_success(load("k,v\n" + long_records("7", 'a'), "--mode append --changes c.jsonl"), {.inserts = 100'000});
  expect_run_bounded("undo c.jsonl --json", {.deletes = 100'000});
}

TEST_P(Memory, HoldsForThousandsOfWideFiles) {
  db.execute("create table wide(k int primary key" + for_numbers(1, 100, ", column_{0} int") + ")");
  const std::string header = "k" + for_numbers(1, 100, ",column_{0}") + "\n";
  const std::string cells = for_numbers(1, 100, ",1") + "\n";
  for (int k = 1; k <= 2500; ++k) folder.write(fmt::format("{}.csv", k), fmt::format("{}{}{}", header, k, cells));
  expect_run_bounded("load *.csv --table wide --json", {.inserts = 2500});
}

TEST_P(Memory, HoldsForALargeShow) {
  expect_bounded(long_records("{0}", 'a'), "--dry-run --show 100000", {.inserts = 100'000});
}

TEST_P(Memory, HoldsWhenEveryRecordIsRejected) {
  expect_bounded(long_records("x{0}", 'a'), "--rejects bad.jsonl --max-rejects 100%", {.rejects = 100'000});
}

}  // namespace
}  // namespace upsert::test
