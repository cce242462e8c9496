// The law of whole input for files, pipes, archives and databases. The tests of remote stores and frames check theirs.
#include "tests/behaviour/harness/load_test.h"
#include "tests/behaviour/harness/proxy.h"
#include "tests/sources/archives.h"
#include "tests/sources/whole_input_law.h"

#include <atomic>

namespace upsert::test {
namespace {

class WholeInput : public LoadTest {
 protected:
  WholeInput() { db.execute("create table t(k int primary key, v int)"); }

  /// The round's records in the format that `name` tells.
  static std::string bytes_of(const Round& round, const std::string& name) {
    TestDatabase source(Engine::Sqlite);
    source.execute("create table s(k int, v int); " + round.inserts_into("s"));
    const Scratch made;
    run_program({upsert_executable(), "export", "--db", source.url(), "--table", "s", "--to", made.path(name)});
    return made.read(name);
  }

  static std::string cut(Round& round, const std::string& bytes) {
    const std::size_t reach = round.chance.one_in(3) ? std::min<std::size_t>(bytes.size(), 24) : bytes.size();
    return round.is_faulty ? bytes.substr(0, bytes.size() - 1 - round.chance.below(reach)) : bytes;
  }

  int exit_of(const std::string& source, const Round& round) const {
    const Outcome outcome = run("load --table t " + source + round.flags());
    EXPECT_THAT(outcome.exit, testing::AnyOf(0, 2, 3, 4, 5)) << outcome;
    return outcome.exit;
  }
};
ON_SQLITE(WholeInput);

TEST_P(WholeInput, OfAFileOrAPipeWhoseFormatMarksItsEnd) {
  Texts endings{"csv.gz", "csv.zst", "jsonl.gz", "json", "xlsx"};
#ifdef UPSERT_HAS_PARQUET
  endings.emplace_back("parquet");
#endif
  check_whole_input(db, 60, [&](Round& round) {
    const std::string ending = round.chance.pick(endings);
    const std::string bytes = cut(round, bytes_of(round, "a." + ending));
    if (round.chance.one_in(2)) return exit_of(folder.write("a." + ending, bytes), round);
    launch.input = bytes;
    const int exit = exit_of("- --format " + ending.substr(0, ending.find('.')), round);
    launch.input.clear();
    return exit;
  });
}

// Lines that are cut between two records look whole, so only a count can tell.
TEST_P(WholeInput, OfLinesThatAreCounted) {
  check_whole_input(db, 30, [&](Round& round) {
    const std::string bytes = cut(round, bytes_of(round, "a.jsonl"));
    return exit_of(fmt::format("{} --expect-rows {}", folder.write("a.jsonl", bytes), round.records.size()), round);
  });
}

TEST_P(WholeInput, OfAnArchiveThatIsCutOrDamaged) {
  check_whole_input(db, 20, [&](Round& round) {
    const std::string text = round.csv();
    const std::size_t middle = text.find('\n', text.size() / 2) + 1;
    std::string bytes = archive_of({{"a.csv", text.substr(0, middle)}, {"b.csv", "k,v\n" + text.substr(middle)}});
    if (round.is_faulty && round.chance.one_in(2)) {
      bytes[round.chance.below(bytes.find("PK\x01\x02"))] ^= 1;
    } else {
      bytes = cut(round, bytes);
    }
    return exit_of(folder.write("feed.zip", bytes) + '/', round);
  });
}

TEST_P(WholeInput, OfAQueryThatFails) {
  for (const Engine engine : {Engine::Sqlite, Engine::Postgres, Engine::Mysql}) {
    TestDatabase source(engine);
    source.execute("create table s(k int, v int)");
    db.execute("delete from t");
    check_whole_input(db, 6, [&](Round& round) {
      source.execute(round.inserts_into("s"));
      const int bad =
          round.is_faulty ? std::next(round.records.begin(), round.chance.below(round.records.size()))->first : -1;
      return exit_of(fmt::format("--from-db '{}' --from-query 'select k, v from s where abs(-9223372036854775807 - "
                                 "case k when {} then 1 else 0 end) > 0'",
                                 source.url(), bad),
                     round);
    });
  }
}

TEST_P(WholeInput, OfADatabaseWhoseLinkBreaks) {
  for (const Engine engine : {Engine::Postgres, Engine::Mysql}) {
    TestDatabase source(engine);
    source.execute("create table s(k int, v int)");
    db.execute("delete from t");
    std::atomic<std::size_t> allowed = 0;
    const Proxy proxy(
        [&](const Proxy::Link& link) {
          std::optional<std::string> answer = Proxy::receive(link.server);
          if (answer) answer->resize(std::min(answer->size(), allowed.load()));
          if (answer) allowed -= answer->size();
          return Proxy::pass_on(Proxy::receive(link.client), link.server) && Proxy::pass_on(answer, link.client) &&
                 allowed > 0;
        },
        [&] { return allowed > 0; }, engine);
    check_whole_input(db, 12, [&](Round& round) {
      source.execute(round.inserts_into("s"));
      allowed = round.is_faulty ? round.chance.below(3000 + 24 * round.records.size()) : SIZE_MAX;
      return exit_of(fmt::format("--from-db '{}' {}", proxy.url(source.name()),
                                 round.chance.pick({"--from-table s", "--from-query 'select * from s'"})),
                     round);
    });
  }
}

}  // namespace
}  // namespace upsert::test
