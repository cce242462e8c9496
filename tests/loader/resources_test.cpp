#include "loader/merge/resources.h"

#include <gmock/gmock.h>

#include <map>

#include "tests/support/scratch.h"

namespace upsert::test {
namespace {

using testing::FieldsAre;

/// The limits of a process in `groups`, where the cgroup file system holds `files`.
CgroupLimits limits_under(std::string_view groups, const std::map<std::string, std::string>& files) {
  const Scratch root;
  root.write("proc/self/cgroup", groups);
  for (const auto& [name, content] : files) root.write("sys/fs/cgroup/" + name, content);
  return CgroupLimits::read(root.path());
}

TEST(CgroupLimits, AreTheTightestOnTheWayToTheGroup) {
  EXPECT_THAT(limits_under("0::/pod/job\n", {{"pod/cpu.max", "150000 100000\n"},
                                             {"pod/job/cpu.max", "max 100000\n"},
                                             {"pod/memory.max", "9000\n"},
                                             {"pod/job/memory.max", "5000\n"},
                                             {"other/memory.max", "1\n"}}),
              FieldsAre(2, 5000));
}

TEST(CgroupLimits, OfVersionOneAreFoundWhereAContainerMountsThem) {
  EXPECT_THAT(
      limits_under("5:pids:/box\n4:cpu,cpuacct:/box\n3:memory:/box\n", {{"cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
                                                                        {"cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
                                                                        {"memory/memory.limit_in_bytes", "7000\n"}}),
      FieldsAre(1, 7000));
}

TEST(CgroupLimits, MayBeAbsent) {
  const auto none = FieldsAre(std::nullopt, std::nullopt);
  EXPECT_THAT(CgroupLimits::read(Scratch().path()), none);
  EXPECT_THAT(limits_under("0::/\n", {{"cpu.max", "max 100000\n"}, {"memory.max", "max\n"}}), none);
  EXPECT_THAT(limits_under("1:cpu:/\n", {{"cpu/cpu.cfs_quota_us", "-1\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}),
              none);
}

TEST(Resources, StayWithinAContainerUnlessToldOtherwise) {
  const CgroupLimits limits{.cores = 1, .memory = 400U << 20U};
  EXPECT_THAT(Resources::choose({}, 1U << 30U, true, limits), FieldsAre(1, 300U << 20U));
  RunOptions run;
  run.workers = 5;
  run.memory = 1U << 30U;
  EXPECT_THAT(Resources::choose(run, 0, true, limits), FieldsAre(5, 1U << 30U));
}

}  // namespace
}  // namespace upsert::test
