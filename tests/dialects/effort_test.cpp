// Work on a few rows must not read the whole table. Each database's own counters tell, so nothing here is timed.
#include <fmt/format.h>
#include <sqlite3.h>

#include "tests/dialects/dialect_test.h"
#include "tests/support/process.h"

namespace upsert::test {
namespace {

constexpr int kTableRows = 20'000;
constexpr int kRowsTouched = 110;

struct Shape {
  std::string schema;
  std::string row;  ///< The SQL for the key of row number `i`. The column `v` follows it.
  std::size_t key_size = 1;
};

class Effort : public DialectTest {
 protected:
  /// Every row has `v` 0, but for the few that the test touches.
  void fill(const Shape& shape) {
    database->rollback();
    db.execute("drop table if exists t");
    database = open({});
    start(fmt::format("{}; with recursive n(i) as (select 1 union all select i + 1 from n where i < {}) insert into t "
                      "select {}, case when i <= {} then 1 else 0 end from n; analyze",
                      shape.schema, kTableRows, shape.row, kRowsTouched),
          shape.key_size);
    touched = db.rows("select * from t where v = 1");
  }

  /// Looks up, updates and deletes the touched rows, given as `stored`.
  void work_on(const std::vector<std::pair<std::string, std::string>>& stored) {
    EXPECT_EQ(look_up(touched).size(), kRowsTouched);
    RowList updates;
    RowList deletes;
    for (bool odd = false; const auto& [address, cells] : stored) {
      ((odd = !odd) ? updates : deletes).add(cells, address, cells);
    }
    EXPECT_EQ(update(std::move(updates)) + remove(std::move(deletes)), kRowsTouched);
  }

  /// The addresses and the cells of the touched rows.
  std::vector<std::pair<std::string, std::string>> find_touched() {
    std::vector<std::pair<std::string, std::string>> stored;
    RowList keys;
    for (const std::string& row : touched) keys.add(cells_of(row));
    Bytes cells;
    database->reader(spec)->look_up(
        keys, TableReader::Numbers::Exact, [&](std::span<const Value> values, std::string_view address) {
          stored.emplace_back(address, encode_cells(cells, values.first(spec.columns.size())));
        });
    return stored;
  }

  Rows touched;
};

class SqliteEffort : public Effort {
 protected:
  SqliteEffort() { sqlite3_auto_extension(reinterpret_cast<void (*)()>(&count_instructions)); }
  ~SqliteEffort() override { sqlite3_reset_auto_extension(); }

  /// A scan takes several instructions for each row.
  static bool spares_the_table(const std::function<void()>& work) {
    instructions = 0;
    work();
    return instructions > 0 && instructions < 2 * kTableRows;
  }

 private:
  static int count_instructions(sqlite3* connection) {
    const auto tally = [](unsigned, void*, void* statement, void*) {
      instructions += sqlite3_stmt_status(static_cast<sqlite3_stmt*>(statement), SQLITE_STMTSTATUS_VM_STEP, 1);
      return 0;
    };
    return sqlite3_trace_v2(connection, SQLITE_TRACE_PROFILE, tally, nullptr);
  }

  static inline std::int64_t instructions = 0;
};
ON_SQLITE(SqliteEffort);

TEST_P(SqliteEffort, FindsKeysByTheirIndex) {
  const std::vector<Shape> shapes{
      {"create table t(a integer primary key, v int)", "i"},
      {"create table t(a text, b int, v int, unique (a, b))", "'same', i", 2},
      {"create table t(a text, b int, v int, unique (a, b))", "null, i", 2},
      {"create table t(a int, b text collate nocase, v int, unique (a, b))", "1, 'K' || i", 2},
      {"create table t(a text collate rtrim primary key, v int) without rowid", "i || ' '"},
      {"create table t(a date, b int, v int, unique (a, b))", "'2021-03-04', i", 2},
      {"create table t(a date, b int, v int, unique (a, b))", "'2021-03-04T00:00:00', i", 2},
      {"create table t(a int, b timestamp, v int, unique (a, b))",
       "1, strftime('%Y-%m-%dT%H:%M:%fZ', i * 61, 'unixepoch')", 2},
  };
  for (const Shape& shape : shapes) {
    fill(shape);
    addresses_are_stable = false;
    const auto stored = find_touched();
    EXPECT_TRUE(spares_the_table([&] { work_on(stored); })) << shape.schema << " of " << shape.row;
  }
}

TEST_P(SqliteEffort, UsesACollationThatOnlyTheIndexHas) {
  fill({"create table t(a text, v int); create unique index i on t(a collate nocase)", "'K' || i"});
  spec.columns[0].equality = spec.table.indexes.at(0).equalities.at(0);
  EXPECT_TRUE(spares_the_table([&] { EXPECT_EQ(look_up({"k1", "k0"}), Rows{"K1|1"}); }));
}

TEST_P(SqliteEffort, FindsKeysWithinADayThatLeadsTheIndex) {
  fill({"create table t(a int, day date, v int, unique (day, a))", "i, '2021-03-04'"});
  set_scope(1, "2021-03-04");
  EXPECT_TRUE(spares_the_table([&] { EXPECT_EQ(look_up({"-1", "-2", "1", "2"}).size(), 2); }));
}

TEST_P(SqliteEffort, ScansOnlyTheScope) {
  fill({"create table t(day date, v int); create index i on t(day)", "date(i * 864, 'unixepoch')"});
  set_scope(0, "1970-01-09");
  EXPECT_TRUE(spares_the_table([&] { EXPECT_EQ(scan().size(), 100); }));
}

class PostgresEffort : public Effort {
 protected:
  /// The rows that `work` reads, other than by their addresses.
  std::int64_t rows_read_by(const std::function<void()>& work) {
    const std::int64_t before = rows_read();
    database = open({});
    database->begin({});
    work();
    return rows_read() - before;
  }

 private:
  /// A session reports its figures at the latest when it ends.
  std::int64_t rows_read() {
    database.reset();
    db.execute("select pg_stat_force_next_flush()");
    wait_until("the session's end", [&] {
      return db.value("select count(*) from pg_stat_activity where application_name = 'upsert'") == "0";
    });
    database = open({});
    return std::stoll(db.value("select sum(seq_tup_read + coalesce(idx_tup_fetch, 0)) from pg_stat_user_tables"));
  }
};
ON_POSTGRES(PostgresEffort);

constexpr const char* kPartitioned =
    "create table t(a int, b int, v int, unique (a, b)) partition by list (a);"
    "create table t0 partition of t for values in (0); create table t1 partition of t for values in (1)";

TEST_P(PostgresEffort, FindsKeysByTheirIndex) {
  db.execute("create schema aside; create extension citext schema aside; create domain code as varchar(9) not null");
  const std::vector<Shape> shapes{
      {"create table t(a varchar(9), b smallint, v int, unique (a, b))", "'same', i", 2},
      {"create table t(a char(9) primary key, v int)", "i"},
      {"create table t(a text collate \"C\" primary key, v int)", "i"},
      {"create table t(a code primary key, v int)", "i"},
      {"create table t(a aside.citext primary key, v int)", "'K' || i"},
      {"create table t(a numeric(9, 2) primary key, v int)", "i"},
      {"create table t(a inet primary key, v int)", "'10.0.0.0'::inet + i"},
      {kPartitioned, "i % 2, i", 2},
  };
  for (const Shape& shape : shapes) {
    fill(shape);
    addresses_are_stable = false;
    const auto stored = find_touched();
    EXPECT_LT(rows_read_by([&] { work_on(stored); }), kTableRows / 2) << shape.schema;
  }
}

TEST_P(PostgresEffort, WritesByAddressHoweverLargeTheBatch) {
  for (const Shape& shape : {Shape{"create table t(a int, v int)", "i"}, Shape{kPartitioned, "i % 2, i", 2}}) {
    fill(shape);
    RowList updates = changes("1", std::identity());
    EXPECT_LT(rows_read_by([&] { EXPECT_GE(update(std::move(updates)), 10'000); }), 100) << shape.schema;
  }
}

TEST_P(PostgresEffort, ScansOnlyTheScope) {
  fill({"create table t(a varchar(9), v int); create index i on t(a)", "i / 100"});
  set_scope(0, "7");
  EXPECT_LT(rows_read_by([&] { EXPECT_EQ(scan().size(), 100); }), kTableRows / 2);
}

}  // namespace
}  // namespace upsert::test
