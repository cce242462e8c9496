// Random nights of a random database, copied with random options. The model is the source's own answer to a query.
// The parameter is the source's engine.
#include <array>

#include "tests/behaviour/harness/chance.h"
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

struct Shape {
  const char* name;
  const char* key;  ///< As it ends the table's declaration.
};

constexpr std::array kShapes{Shape{"by_number", ", primary key (n)"}, Shape{"by_text", ", primary key (word, n)"},
                             Shape{"twins", ""}};

class CopyProperty : public LoadTest {
 protected:
  void check_copies_into(Engine engine) {
    const unsigned first = number_from_environment("PROPERTY_SEED", 1);
    for (unsigned seed = first; seed < first + number_from_environment("PROPERTY_ROUNDS", 3) && !HasFailure(); ++seed) {
      Chance chance(seed);
      TestDatabase target(engine);
      url = target.url();
      make_source();
      const std::string line = draw_options(chance);
      for (int night = 1; night <= 4 && !HasFailure(); ++night) {
        SCOPED_TRACE(fmt::format("seed {}, night {}: {}", seed, night, line));
        for (const Shape& shape : kShapes) change(chance, shape);
        check_night(chance, line, target, fmt::format("{}-{}", seed, night));
      }
    }
  }

 private:
  void make_source() {
    for (const Shape& shape : kShapes) {
      db.execute(
          fmt::format("drop table if exists {0}; create table {0}(n int not null, word varchar(9) not null, shop int, "
                      "note varchar(3), private text, seen int{1})",
                      shape.name, shape.key));
    }
    db.execute("drop table if exists scratch; create table scratch(n int); insert into scratch values (1)");
    columns_ = "n, word, shop, note, seen";
    condition_.clear();
    notes_ = {"null", "''", "'007'", "'NA'"};
  }

  std::string draw_options(Chance& chance) {
    std::string line = fmt::format("copy --from-db '{}' --json --max-deletes 100% {}", db.url(),
                                   chance.pick({"--except scratch", "--from-table 'by*' --from-table twins"}));
    line += chance.pick({"", " --workers 3 --batch-size 2"});
    line += chance.pick({"", " --tracked-by seen"});
    if (chance.one_in(2)) {
      line += " --ignore private";
    } else {
      columns_ += ", private";
    }
    if (chance.one_in(3)) {
      line += chance.pick({" --where shop=1", " --scope 'shop<2'"});
      condition_ = "where shop = 1";
    }
    return line;
  }

  /// Every write gives `seen` a value that it has never had, as `--tracked-by` asks.
  void change(Chance& chance, const Shape& shape) {
    std::string sql = "begin;";
    for (unsigned count = chance.below(12); count > 0; --count) {
      const unsigned n = chance.below(9);
      const std::string seen = chance.one_in(5) ? "null" : std::to_string(++clock_);
      if (chance.one_in(3)) {
        sql += fmt::format("update {} set note = {}, shop = {}, seen = {} where n = {};", shape.name,
                           chance.pick(notes_), 1 + chance.below(2), seen, n);
        continue;
      }
      if (*shape.key != '\0' || chance.one_in(3)) sql += fmt::format("delete from {} where n = {};", shape.name, n);
      if (chance.one_in(4)) continue;
      sql += fmt::format("insert into {} (n, word, shop, note, private, seen) values ({}, {}, {}, {}, 'p', {});",
                         shape.name, n, chance.pick({"'buy'", "'BUY'", "''", "'01'", "'1'"}), 1 + chance.below(2),
                         chance.pick(notes_), seen);
    }
    db.execute(sql + "commit");
    if (&shape == &kShapes.back() && chance.one_in(3)) widen_notes();
  }

  void widen_notes() {
    notes_.emplace_back("'a long note'");
    if (db.engine() == Engine::Sqlite) return;
    for (const Shape& shape : kShapes) {
      db.execute(fmt::format("alter table {} {} varchar(20)", shape.name,
                             db.is_postgres() ? "alter note type" : "modify note"));
    }
  }

  void check_night(Chance& chance, const std::string& line, TestDatabase& target, const std::string& name) {
    const Rows before = target.snapshot();
    EXPECT_EQ(run(fmt::format("{} --diff --changes plan-{}.jsonl", line, name)).exit, 0);
    EXPECT_EQ(target.snapshot(), before);

    const std::string commit = chance.one_in(2) ? line : fmt::format("apply plan-{}.jsonl", name);
    const Outcome committed = run(fmt::format("{} --changes done-{}.jsonl", commit, name));
    ASSERT_EQ(committed.exit, 0) << committed;
    expect_equal_tables(target);
    EXPECT_EQ(run(line + " --diff --exit-code").exit, 0);

    if (before.empty() || chance.one_in(2)) return;
    const Outcome undone = run(fmt::format("undo done-{}.jsonl", name));
    EXPECT_EQ(undone.exit, 0) << undone;
    EXPECT_EQ(target.snapshot(), before);
  }

  void expect_equal_tables(TestDatabase& target) {
    for (const Shape& shape : kShapes) {
      const std::string query = fmt::format("select {} from {} ", columns_, shape.name);
      EXPECT_THAT(target.rows(query), testing::UnorderedElementsAreArray(db.rows(query + condition_))) << shape.name;
    }
    EXPECT_ANY_THROW(target.rows("select * from scratch"));
  }

  std::string columns_;    ///< Those that are copied.
  std::string condition_;  ///< In SQL, for the rows that are copied.
  Texts notes_;
  int clock_ = 0;
};
ON_ENGINES(CopyProperty, Engine::Sqlite, Engine::Postgres, Engine::Mysql);

TEST_P(CopyProperty, IntoSqlite) { check_copies_into(Engine::Sqlite); }
TEST_P(CopyProperty, IntoPostgres) { check_copies_into(Engine::Postgres); }

}  // namespace
}  // namespace upsert::test
