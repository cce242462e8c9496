// SFTP and HTTP servers, and other remotes. These tests pass with any rclone from Debian's 1.60 on.
#include "sources/remote_name.h"
#include "tests/sources/archives.h"
#include "tests/sources/remote_fixture.h"

namespace upsert::test {
namespace {

class Remote : public RemoteTest {
 protected:
  std::string make_key(const std::string& name, const std::string& type) const {
    std::filesystem::create_directories(home.path(".ssh"));
    run_program({"ssh-keygen", "-q", "-t", type, "-N", "", "-f", home.path(name)});
    return home.path(name);
  }

  /// Lets in the password, and the key `.ssh/id_ecdsa`. Returns the port.
  std::string serve_sftp(const Texts& key_types = {"ed25519"}) {
    Arguments flags{"--user=ann", "--pass=SFTP/SECRET",
                    "--authorized-keys=" + make_key(".ssh/id_ecdsa", "ecdsa") + ".pub"};
    for (const std::string& type : key_types) flags.push_back("--key=" + make_key(type, type));
    return serve("sftp", flags);
  }

  /// Makes `key` the only one in known_hosts, and returns the host with its port.
  std::string trust(const std::string& port, const std::string& key = "ed25519") const {
    home.write(".ssh/known_hosts", fmt::format("[127.0.0.1]:{} {}", port, home.read(key + ".pub")));
    return "127.0.0.1:" + port;
  }

  /// Expects one new row, unless the client is too old for a `flag` that the load needs.
  void expect_insert(const std::string& rest, const std::string& flag, Where where = Where::current()) {
    const Outcome outcome = fetch(rest);
    if (client_has(flag)) {
      expect_success(outcome, {.inserts = 1}, where);
    } else {
      expect_failure(outcome, {2, {}, {"needs rclone 1."}}, where);
    }
    db.execute("delete from t");
  }
};
ON_SQLITE(Remote);

TEST(RemoteNames, ShowNoSecret) {
  EXPECT_EQ(shown_name("https://token@host:8/a@b/c.csv?sig=1#part"), "https://host:8/a@b/c.csv");
  EXPECT_EQ(shown_name("sftp://ann:p@ss@host/in/?.csv"), "sftp://ann@host/in/?.csv");
  EXPECT_EQ(shown_name("sftp://ann:p/ss@host/a.csv"), "sftp://ann@host/a.csv");
  EXPECT_EQ(shown_name("rclone:box:in/a.csv"), "rclone:box:in/a.csv");
  EXPECT_EQ(shown_name("in/a://b?c"), "in/a://b?c");
  EXPECT_EQ(shown_name("https://ann:pw@shop.example/a.csv?for=a@b"), "https://shop.example/a.csv");
  EXPECT_EQ(shown_name("https://ann:12/pw@host/a.csv"), "https:///");
}

TEST(RemoteNames, HideAPasswordOfAnyCharacters) {
  Chance chance(number_from_environment("PROPERTY_SEED", 1));
  for (int round = 0; round < 20'000; ++round) {
    std::string password;
    for (unsigned length = 1 + chance.below(8); length > 0; --length) {
      password += chance.pick({"SECRET", "7", "@", ":", "/", "?", "#", "%", " ", "\"", "\\", "[", "é"});
    }
    const RemoteName name =
        RemoteName::parse(chance.pick({"https", "sftp"}) + "://ann:" + password + "@files.example:81/a.csv");
    if (name.host.empty()) continue;
    ASSERT_EQ(name.password, password);
    ASSERT_EQ(name.host + ' ' + name.path, "files.example:81 a.csv");
  }
}

TEST_P(Remote, SftpTakesAPasswordOrAKeyAndOnlyAKnownServer) {
  served.write("bucket/in/v=x/a.csv", "k\n1\n");
  const std::string host = trust(serve_sftp());
  const std::string root = "sftp://ann:SFTP%2FSECRET@" + host + "/bucket/";
  expect_success(fetch(root + "in --log-table log --changes " + root + "c.jsonl"), {.inserts = 1});
  expect_no_secret(served.read("bucket/c.jsonl"));
  expect_success(checked("undo " + root + "c.jsonl"), {.deletes = 1});
  expect_success(fetch("sftp://ann@" + host + "/bucket/**.csv"), {.inserts = 1});
  expect_refused("sftp://ann@" + host + "/bucket/none/*.csv", {5, {}, {"none/*.csv"}});
  expect_refused("sftp://ann:WRONGSECRET@" + host + "/bucket/in", {2, {}, {"/bucket/in"}});
  home.write(".ssh/known_hosts", "");
  expect_refused("sftp://ann@" + host + "/bucket/in", {2, {}, {"known_hosts"}});
}

TEST_P(Remote, SftpTakesAKnownKeyOfAnyType) {
  served.write("a.csv", "k\n1\n");
  const Texts types{"rsa", "ecdsa", "ed25519"};
  const std::string port = serve_sftp(types);
  const std::string name = "sftp://ann@127.0.0.1:" + port + "/a.csv";
  trust(port, "ed25519");
  expect_insert(name, "--sftp-host-key-algorithms");
  for (const char* type : {"rsa", "ecdsa"}) {
    trust(port, type);
    const Outcome outcome = fetch(name);  // Which of these an old rclone asks for depends on its build.
    EXPECT_TRUE(outcome.exit == 0 || !client_has("--sftp-host-key-algorithms")) << outcome;
  }
  make_key("stranger", "ed25519");
  trust(port, "stranger");
  expect_refused(name, {2, {}, {"known_hosts"}});
}

TEST_P(Remote, SftpTriesEachIdentity) {
  served.write("a.csv", "k\n1\n");
  const std::string name = "sftp://ann@" + trust(serve_sftp()) + "/a.csv";
  make_key(".ssh/id_ed25519", "ed25519");
  servers.emplace_back(Arguments{"ssh-agent", "-D", "-a", home.path("agent")});
  wait_until("the agent", [&] { return std::filesystem::exists(home.path("agent")); });
  launch.environment["SSH_AUTH_SOCK"] = home.path("agent");
  expect_success(fetch(name), {.inserts = 1});
  std::filesystem::rename(home.path(".ssh/id_ecdsa"), home.path(".ssh/vendor"));
  expect_refused(name, {2, {}, {"credentials"}});
  home.write(".ssh/config", "Host 127.0.0.1\n  IdentityFile ~/.ssh/vendor\n");
  expect_success(fetch(name), {.unchanged = 1});
}

TEST_P(Remote, AnSftpLoadIsWholeHoweverItsLinksBreak) {
  const std::string root = "sftp://ann@" + trust(relay_to(serve_sftp()));
  check_whole_input(db, 4, [&](Round& round) {
    served.write("in/a.csv", round.csv());
    cut_links(round, round.csv().size() + 4000);
    return exit_of(root + round.chance.pick({"/in/a.csv", "/in"}) + " --optional", round);
  });
}

TEST_P(Remote, HttpRetriesAndKnowsAFileThatItHasLoaded) {
  served.write("busy.csv", "k\n1\n");
  served.write("plain.csv", "k\n2\n");
  served.write("a feed.zip", archive_of({{"a.csv", "k\n5\n"}, {"b.csv", "junk"}}));
  const std::string root = "http://127.0.0.1:" + front_for(serve_http());
  expect_success(fetch(fmt::format("{0}/busy.csv '{0}/a feed.zip/a.csv'", root)), {.inserts = 2});
  const std::string once = root + "/plain.csv --once --log-table log";
  expect_success(fetch(once), {.inserts = 1});
  const std::ptrdiff_t before = fetches();
  expect_success(fetch(once), {});
  EXPECT_EQ(fetches(), before);
  served.write("plain.csv", "k\n6\n");
  expect_success(fetch(once), {.inserts = 1});
}

TEST_P(Remote, OnceWorksWithAServerThatDatesEveryAnswerNow) {
  served.write("fresh.csv", "k\n1\n");
  const std::string once = "http://127.0.0.1:" + front_for(serve_http()) + "/fresh.csv --once --log-table log";
  expect_success(fetch(once), {.inserts = 1});
  expect_success(fetch(once), {});
  expect_rows("select count(*) from log", {"1"});
}

TEST_P(Remote, AUrlsSecretsReachOnlyItsServer) {
  for (const char* name : {"signed.csv", "private.csv"}) served.write(name, "k\n1\n");
  served.write("feed.zip", archive_of({{"a.csv", "k\n5\n"}}));
  const std::string host = "127.0.0.1:" + front_for(serve_http());
  expect_insert("http://" + host + "/moved.csv?URLSECRET --log-table log --file-column v --changes c.jsonl", "--urls");
  expect_no_secret(folder.read("c.jsonl"));
  expect_insert("http://ann:a?SECRET@" + host + "/feed.zip/a.csv?SECRET", "--urls");
  for (const std::string password :
       {"SECRET", "SECRET/a+SECRET==", "#SECRET?1", "my SECRET", "SECRET%zz^\"", "a@SECRET"}) {
    served.write("login", "Basic " + run_program({"base64", "--wrap=0"}, {.input = "ann:" + password}));
    expect_insert(fmt::format("'http://ann:{}@{}/private.csv'", password, host), "--urls");
  }
  EXPECT_NE(fetch("'http://" + host + "/dropped.csv?q=a b\"&key=SECRET'").exit, 0);
  for (const char* name :
       {"http://ann:SECRET/a.csv", "http://ann:1/SECRET@host/a.csv", "http://host:99999/a.csv?SECRET"}) {
    expect_refused(name, {2, {}, {"percent-encode"}});
  }
}

TEST_P(Remote, AGzipFileMayHaveThatEncoding) {
  run_program({"gzip", served.write("encoded.csv", "k\n1\n")});
  expect_success(fetch("http://127.0.0.1:" + front_for(serve_http()) + "/encoded.csv.gz"), {.inserts = 1});
}

TEST_P(Remote, ABadAnswerOverHttpChangesNothing) {
  db.execute("insert into t values (4, 'kept')");
  for (const char* name : {"cut.csv", "partial.csv"}) served.write(name, "k\n1\n2\n3\n4\n5\n");
  const std::string root = "http://127.0.0.1:" + front_for(serve_http());
  expect_refused(root + "/cut.csv --mode sync", {5, {}, {root + "/cut.csv"}});
  expect_refused(root + "/partial.csv", {5, {}, {"206"}});
  expect_refused(root + "/down.csv --optional", {5, {}, {"503"}});
  expect_refused(root + "/missing.csv", {5, {}, {"404"}});
  expect_success(fetch(root + "/missing.csv --optional"), {});
  expect_refused(root + "/moved.csv", {2, {}, {root + "/moved.csv", "403"}});
  expect_failure(checked("export --table t --to " + root + "/out.csv?SECRET"), {2, {}, {"only for reading"}});
}

TEST_P(Remote, ADownloadIsWholeHoweverItsLinksBreak) {
  const std::string root = "http://127.0.0.1:" + relay_to(front_for(serve_http()));
  for (const std::string name : {"plain.csv", "chunked.csv", "packed.csv"}) {
    db.execute("delete from t");
    check_whole_input(db, 3, [&](Round& round) {
      served.write(name, round.csv());
      cut_links(round, round.csv().size() / (name == "packed.csv" ? 2 : 1) + 200);
      return exit_of(fmt::format("{}/{} --optional", root, name), round);
    });
  }
}

TEST_P(Remote, ANamedRemoteComesFromRclonesOwnConfiguration) {
  served.write("v=x/a.csv", "k\n1\n");
  launch.environment["RCLONE_CONFIG"] = home.write("rclone.conf", "[box]\ntype = alias\nremote = " + served.path());
  folder.write("jobs/job.toml", "changes = 'rclone:box:_changes/'\n[[load]]\nfile = 'rclone:box:'\ntable = 't'\n");
  expect_success(checked("run jobs/job.toml"), {.inserts = 1});
  expect_table({"1|x"});
  EXPECT_EQ(files_in("_changes").size(), 1);
  expect_refused("rclone:other:a.csv", {2, {}, {"other"}});
  expect_refused("rclone:box,pass=SECRET:a.csv", {2, {}, {"NAME"}});
}

TEST_P(Remote, RclonesOwnVariablesHideNoFile) {
  served.write("in/a.csv", "k\n1\n");
  served.write("in/deep/b.csv", "k\n2\n");
  launch.environment.insert({{"RCLONE_CONFIG_BOX_TYPE", "local"},
                             {"RCLONE_EXCLUDE", "a.csv"},
                             {"RCLONE_MAX_DEPTH", "1"},
                             {"RCLONE_MIN_AGE", "1d"},
                             {"RCLONE_DRY_RUN", "true"},
                             {"RCLONE_CONFIG_UPSERT_TYPE", "memory"}});
  expect_success(fetch("rclone:box:" + served.path("in")), {.inserts = 2});
  expect_success(fetch("sftp://ann@" + trust(serve_sftp()) + "/in --mode sync"), {.unchanged = 2});
}

TEST_P(Remote, AFolderOfATableOrOfUnfinishedWorkIsRefused) {
  launch.environment["RCLONE_CONFIG_BOX_TYPE"] = "local";
  for (const char* path : {"delta/v=x/a.csv", "delta/_delta_log/0.json", "ice/data/a.csv",
                           "ice/metadata/v1.metadata.json", "out/v=x/a.csv", "out/v=y/_temporary/0/a.csv"}) {
    served.write(path, "k\n1\n");
  }
  const std::string root = "rclone:box:" + served.path() + '/';
  for (const char* name : {"delta", "delta/v=x", "delta/*/*.csv", "ice/data/*.csv", "i*/data/*.csv"}) {
    expect_refused(root + name, {2, {}, {"frame"}});
  }
  for (const char* name : {"out", "out/*/*.csv", "out/v=y/*.csv"}) {
    expect_refused(root + name + " --optional", {5, {}, {"out/v=y/", "_SUCCESS"}});
  }
  expect_success(fetch(root + "out/v=x"), {.inserts = 1});
  const std::string marker = served.write("out/v=y/_SUCCESS", "");
  expect_success(fetch(root + "out/*/*.csv"), {.unchanged = 1});
  std::filesystem::last_write_time(marker, std::filesystem::last_write_time(marker) - std::chrono::hours(1));
  expect_refused(root + "out/*/*.csv", {5, {}, {"newer _SUCCESS"}});
  served.write("old/a-tid-1-.csv", "k\n1\n");
  served.write("old/_committed_2", R"({"removed":["a-tid-1-.csv"]})");
  expect_refused(root + "old", {2, {}, {"Databricks"}});
}

TEST_P(Remote, GoogleAndAzureGetTheirCredentialsOffTheCommandLine) {
  use_rclone("cat /dev/fd/3 >> ~/configs; printenv GOOGLE_APPLICATION_CREDENTIALS >> ~/configs; echo []");
  launch.environment.insert({{"GOOGLE_APPLICATION_CREDENTIALS", "/keys/robot.json"},
                             {"AZURE_STORAGE_ACCOUNT", "shop"},
                             {"AZURE_STORAGE_KEY", "AZURESECRET"}});
  expect_refused("gs://bucket/in/*.csv", {5, {}, {"gs://bucket/in/*.csv"}});
  expect_refused("az://box/in/*.csv", {5, {}, {"az://box/in/*.csv"}});
  expect_mentions(home.read("command-lines"), {"lsjson upsert:bucket/in/ ", "lsjson upsert:box/in/ "});
  expect_mentions(home.read("configs"), {"type = google cloud storage", "env_auth = true", "\n/keys/robot.json",
                                         "type = azureblob", "account = shop", "key = AZURESECRET"});
  EXPECT_THAT(home.read("configs"), testing::Not(testing::HasSubstr("service_account")));

  launch.environment["AZURE_STORAGE_KEY"] = "";
  use_rclone(R"(for word; do case $word in --azureblob-*) echo "Error: unknown flag: $word" >&2;; esac; done; exit 1)");
  expect_refused("az://box/in/*.csv", {2, {}, {"Azure identity", "rclone 1.61"}});
}

TEST_P(Remote, AMistypedUrlIsNoMissingFile) {
  for (const std::string name :
       {"sftp:/ann:SECRET@127.0.0.1/a.csv", "' http://127.0.0.1/a.csv?SECRET'", "s3:/bucket/*"}) {
    expect_refused(name + " --optional", {2, {}, {"looks like a URL"}});
  }
  folder.write("a.csv", "k\n1\n");
  expect_refused("a.csv --changes sftp:/ann:SECRET@127.0.0.1/c.jsonl", {2, {}, {}});
}

TEST_P(Remote, AMissingRcloneIsExplained) {
  launch.environment["PATH"] = served.path();
  expect_refused("s3://bucket/a.csv", {2, {}, {"apt-get install rclone"}});
  expect_refused("ftp://ann:SECRET@127.0.0.1/a.csv", {2, {}, {"rclone:NAME:PATH"}});
}

}  // namespace
}  // namespace upsert::test
