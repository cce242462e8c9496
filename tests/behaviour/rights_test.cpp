// Roles that may do little, and passwords that must stay secret.
#include <filesystem>

#include "tests/behaviour/harness/load_test.h"
#include "tests/behaviour/harness/stall.h"
#include "tests/support/postgres_server.h"

namespace upsert::test {
namespace {

class Rights : public LoadTest {
 protected:
  Rights() {
    db.execute(fmt::format(R"(create role {0} login password '{1}'; revoke temporary on database {2} from public;
                              create table t(k int primary key, v text); insert into t values (1, 'a'), (2, 'b'))",
                           kGuardedRole, kPassword, db.name()));
    url = url_with(kPassword);
  }
  ~Rights() override { db.execute(fmt::format("drop owned by {0}; drop role {0}", kGuardedRole)); }

  std::string url_with(std::string_view password) const {
    return postgres_url(host, db.name(), fmt::format("{}:{}", kGuardedRole, password));
  }
  void grant(const std::string& rights) { db.execute(fmt::format("grant {} on t to {}", rights, kGuardedRole)); }
  static void expect_no_password(const std::string& text) {
    EXPECT_THAT(text, testing::Not(testing::HasSubstr(kPassword)));
  }

  static constexpr const char* kPassword = "sesame1234";
  std::string host = PostgresServer::shared().socket_folder();
};
ON_POSTGRES(Rights);

TEST_P(Rights, RowSecurityIsSeenThroughAnInvokersView) {
  db.execute(
      fmt::format("alter table t enable row level security; create policy p on t using (k > 1);"
                  "create view v with (security_invoker) as select * from t; grant all on v to {}",
                  kGuardedRole));
  grant("all");
  table = "v";
  expect_refusal("k,v\n1,z\n", "--key k", {2, {}, {"row security"}});
}

TEST_P(Rights, ARoleThatCannotReadAppendsButThatCannotBeUndone) {
  grant("insert");
  expect_success(load("k,v\n3,c\n", "--mode append --changes c.jsonl"), {.inserts = 1});
  url = db.url();
  expect_refused_run("undo c.jsonl --json", {4, {}, {"could not read"}});
}

TEST_P(Rights, SelectInsertAndUpdateAreEnough) {
  db.execute("alter table t add u uuid");
  grant("select, insert, update");
  expect_load("k,v,u\n1,z,\n3,c,0b7e5d1c00004000800000000000abcd\n", "", {.inserts = 1, .changed = 1});
  expect_refusal("k,v,u\n1,z,\n", "--mode sync", {.exit = 2});
}

TEST_P(Rights, AColumnThatNoInsertHasNeedsNoRightToInsert) {
  db.execute("alter table t alter v set default 'd'");
  grant("select, insert (k), update");
  file = "in.jsonl";
  expect_success(load("{\"k\": 1, \"v\": \"z\"}\n{\"k\": 3}\n"), {.inserts = 1, .changed = 1});
}

TEST_P(Rights, DiffOnlyReads) {
  grant("select");
  db.execute(fmt::format("alter role {} set default_transaction_read_only = on", kGuardedRole));
  folder.write("in.csv", "k,v\n1,z\n");
  expect_success(run("diff in.csv --table t --mode sync --json"), {.changed = 1, .deletes = 1});
}

TEST_P(Rights, AppendNeedsNoLockButAMergeNamesTheGrant) {
  grant("select, insert");
  expect_success(load("k,v\n3,c\n", "--mode append"), {.inserts = 1});
  expect_refusal("k,v\n4,d\n", "", {.exit = 2, .mentions = {"GRANT"}});
}

TEST_P(Rights, RowsHiddenByRowSecurityAreNeverDoubled) {
  grant("all");
  db.execute(R"(alter table t drop constraint t_pkey, enable row level security;
                create policy only_first on t using (k = 1) with check (true))");
  expect_refusal("k,v\n2,twin\n", "--key k", {.exit = 2, .mentions = {"security"}});
}

TEST_P(Rights, RowSecurityDoesNotBindTheOwner) {
  db.execute(fmt::format("alter table t enable row level security, owner to {}", kGuardedRole));
  expect_load("k,v\n2,z\n3,c\n", "", {.inserts = 1, .changed = 1});
}

TEST_P(Rights, ThePasswordMayComeFromAFile) {
  grant("all");
  url = postgres_url(host, db.name(), kGuardedRole);
  const std::string passwords = folder.write("pgpass", fmt::format("*:*:*:{}:{}\n", kGuardedRole, kPassword));
  std::filesystem::permissions(passwords, std::filesystem::perms::owner_read);
  launch.environment["PGPASSFILE"] = passwords;
  expect_load("k,v\n3,c\n", "", {.inserts = 1});
}

TEST_P(Rights, AWrongPasswordIsNotWorthARetry) {
  url = url_with("wrong");
  expect_failure(load("k,v\n3,c\n"), {.exit = 2});
}

TEST_P(Rights, NoOutputShowsThePassword) {
  grant("all");
  folder.write("in.csv", "k,v\n3,c\n");
  const std::string password = kPassword;
  for (const std::string& spelling :
       {url, url_with(password + "-wrong"), url_with(password + "%zz"), url + "&nonsense=1",
        postgres_url(host, db.name(), kGuardedRole) + "&password=" + password,
        postgres_url(folder.path(), db.name(), "nobody:" + password),
        fmt::format("host={} dbname={} user={} password = '{}'", host, db.name(), kGuardedRole, password),
        fmt::format("host={} password='{}", host, password), fmt::format("host={} password=my {}", host, password)}) {
    url = spelling;
    for (const std::string flags : {"", "--json", "--json --no-such-flag"}) {
      const Outcome outcome = run("load in.csv --table t --wait 0 " + flags);
      expect_no_password(outcome.out + outcome.err);
    }
  }
}

TEST_P(Rights, NorDoesAWorkersCommandLine) {
  grant("all");
  Stall stall(db, "t", "k", 3);
  Process loader = start(loading("k,v\n3,c\n", "--workers 2"));
  stall.await(loader);
  const std::vector<pid_t> workers = loader.descendants();
  EXPECT_EQ(workers.size(), 2);
  for (const pid_t worker : workers) expect_no_password(read_file(fmt::format("/proc/{}/cmdline", worker)));
  stall.lift();
  expect_success(finish(loader), {.inserts = 1});
}

TEST_P(Rights, ACascadeIntoHiddenRowsIsGuarded) {
  grant("all");
  db.execute(fmt::format(R"(create table uses(k int references t on delete cascade); insert into uses values (2);
                            alter table uses enable row level security; grant select on uses to {})",
                         kGuardedRole));
  expect_refusal("k,v\n1,a\n", "--mode sync", {.exit = 4, .mentions = {"might", "uses", "--cascade"}});
}

TEST_P(Rights, ASequenceThatCannotBeReadIsNotMovedBackwards) {
  grant("all");
  db.execute(fmt::format(R"(create sequence ids; alter table t alter k set default nextval('ids');
                            alter sequence ids restart 1000; grant usage, update on ids to {})",
                         kGuardedRole));
  expect_refusal("k,v\n5,e\n", "", {.exit = 2, .mentions = {"GRANT SELECT"}});
  EXPECT_EQ(db.value("select nextval('ids')"), "1000");
  expect_load("k,v\n5,e\n", "", {.inserts = 1});
}

TEST_P(Rights, OnlyAConnectionThatMayYetSucceedIsWorthARetry) {
  grant("all");
  db.execute(fmt::format("alter role {} set default_transaction_read_only = on", kGuardedRole));
  url = url_with(kPassword) + "&target_session_attrs=read-write";
  expect_failure(load("k,v\n3,c\n"), {.exit = 5, .mentions = {"read-only"}});
  url = url_with(kPassword) + "&requirepeer=nobody-at-all";
  expect_failure(load("k,v\n3,c\n"), {.exit = 2, .mentions = {"requirepeer"}});
}

}  // namespace
}  // namespace upsert::test
