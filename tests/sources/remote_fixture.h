// Real servers on 127.0.0.1. Every secret in these tests holds the word SECRET.
#pragma once

#include <cstdlib>
#include <deque>
#include <filesystem>
#include <regex>

#include "tests/behaviour/harness/load_test.h"
#include "tests/sources/whole_input_law.h"

namespace upsert::test {

class RemoteTest : public LoadTest {
 protected:
  RemoteTest() {
    db.execute("create table t(k int primary key, v text)");
    std::filesystem::create_directories(served.path("bucket"));
    use_rclone(fmt::format("exec '{}' \"$@\"", client()));
    launch.environment.insert({{"PATH", home.path() + ":/usr/bin:/bin"},
                               {"HOME", home.path()},
                               {"SSH_AUTH_SOCK", ""},
                               {"AWS_ACCESS_KEY_ID", "TESTKEY"},
                               {"AWS_SECRET_ACCESS_KEY", "BUCKETSECRET"},
                               {"AWS_EC2_METADATA_DISABLED", "true"}});
  }

  void TearDown() override {
    LoadTest::TearDown();
    expect_no_secret(home.read("command-lines"));
    for (const std::string& row : db.snapshot()) expect_no_secret(row);
  }

  /// The rclone that `upsert` runs. The servers are always the newest one's.
  static std::string client() {
    const char* chosen = std::getenv("UPSERT_TEST_RCLONE");
    return chosen != nullptr ? chosen : RCLONE;
  }
  static bool client_has(const std::string& flag) {
    const std::string help = run_program({client(), "help", "flags"}) + run_program({client(), "copyurl", "--help"});
    return help.find(flag + ' ') != std::string::npos;
  }

  static void expect_no_secret(const std::string& text) {
    EXPECT_THAT(text, testing::Not(testing::HasSubstr("SECRET")));
  }

  /// The `rclone` on the PATH notes its command line, and then runs `script`.
  void use_rclone(const std::string& script) {
    const std::string path =
        home.write("rclone", fmt::format("#!/bin/sh\necho \"$@\" >> '{}'\n{}\n", home.path("command-lines"), script));
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  }

  /// Starts a server that names its address in the file `log`, and returns its port.
  std::string listen(const Arguments& command, const std::string& log) {
    servers.emplace_back(command, Launch{.environment = {{"HOME", home.path()}}});
    std::smatch port;
    std::string logged;
    wait_until("a server's start", [&] {
      logged = home.read(log);
      return std::regex_search(logged, port, std::regex(R"(127\.0\.0\.1:(\d+)\D)"));
    });
    return port.str(1);
  }

  std::string serve(const std::string& protocol, Arguments flags = {}) {
    flags.insert(flags.begin(), {RCLONE, "serve", protocol, served.path(), "--addr=127.0.0.1:0", "--dir-cache-time=0",
                                 "--log-file=" + home.path(protocol)});
    return listen(flags, protocol);
  }

  /// WebDAV answers a GET as any web server does. Debian's rclone does not tell the port of its plain one.
  std::string serve_http() { return serve("webdav"); }

  /// See front.py for what it does to files such as `cut.csv`.
  std::string front_for(const std::string& port) {
    return listen({"python3", source_path("tests/sources/front.py"), port, served.path(), home.path("front")}, "front");
  }

  /// Returns the port of a relay to `port`, whose links `cut_links` breaks.
  std::string relay_to(const std::string& port) {
    return listen({"python3", source_path("tests/sources/relay.py"), port, home.path("cuts"), home.path("relay")},
                  "relay");
  }

  /// In a faulty round, the next few links or all of them break after some of the server's `bytes`.
  void cut_links(Round& round, std::size_t bytes) const {
    const unsigned links = round.chance.one_in(2) ? 1000 : 1 + round.chance.below(4);
    home.write("cuts", fmt::format("{} {}", round.is_faulty ? links : 0, round.chance.below(bytes)));
  }

  /// The exit code of the round's load. A link that breaks is always worth another try.
  int exit_of(const std::string& name, const Round& round) const {
    const Outcome outcome = fetch(name + round.flags());
    EXPECT_THAT(outcome.exit, testing::AnyOf(0, 5)) << outcome;
    return outcome.exit;
  }

  Outcome checked(const std::string& line) const {
    Outcome outcome = run(line + " --json");
    expect_no_secret(outcome.out + outcome.err);
    return outcome;
  }
  Outcome fetch(const std::string& rest) const { return checked("load --table t " + rest); }

  void expect_refused(const std::string& rest, const Refusal& refusal, Where where = Where::current()) {
    const Rows before = db.snapshot();
    expect_failure(fetch(rest), refusal, where);
    EXPECT_EQ(db.snapshot(), before);
  }

  std::ptrdiff_t fetches() const { return std::ranges::count(home.read("front"), '\n') - 1; }
  Texts files_in(const std::string& path) const {
    Texts names;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(served.path(path))) {
      if (entry.is_regular_file()) names.push_back(entry.path().lexically_relative(served.path(path)));
    }
    std::ranges::sort(names);
    return names;
  }

  Scratch served;
  Scratch home;
  std::deque<Process> servers;
};

}  // namespace upsert::test
