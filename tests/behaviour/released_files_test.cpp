// What release 0.2.0 stored. Its files in data/ stand for all that users keep, and must never be edited.
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class ReleasedFiles : public LoadTest {
 protected:
  ReleasedFiles() {
    db.execute(R"(create table prices(sku text primary key, price integer, note text default 'new');
                  create table tiers(id integer, tier text, since date, until date);
                  create table visits(page text);
                  insert into prices values ('MUG', 8, 'old'), ('TRAY', 20, 'old');
                  insert into tiers values (1, 'gold', '2026-01-01', null);
                  insert into visits values ('home'))");
  }
};
ON_BOTH_ENGINES(ReleasedFiles);

TEST_P(ReleasedFiles, AChangesFileOfVersionTwoIsAppliedAndUndone) {
  const Rows before = db.snapshot();
  const std::string sample = "'" + source_path("tests/behaviour/data/changes-version-2.jsonl") + "' --json";
  expect_success(run("apply " + sample), {.inserts = 4, .changed = 2, .deletes = 1});
  expect_rows("select * from prices", {"MUG|9|old", "JUG|15|new"});
  expect_rows("select * from tiers", {"1|gold|2026-01-01|2026-02-01", "1|silver|2026-02-01|~"});
  expect_rows("select * from visits", {"home", "home", "cart"});
  expect_success(run("undo --other-database " + sample), {.inserts = 1, .changed = 2, .deletes = 4});
  EXPECT_EQ(db.snapshot(), before);
}

TEST_P(ReleasedFiles, ALogTableOfVersionTwoKnowsItsFilesAndTakesNewRows) {
  db.execute(read_file(source_path("tests/behaviour/data/log-table-version-2.sql")));
  db.execute(by_engine("select 1", "update loads set table_schema = 'public'"));
  folder.write("prices.csv", "sku,price\nMUG,9\nJUG,15\n");
  folder.write("tiers.csv", "id,tier\n1,silver\n");
  folder.write("visits.csv", "page\nhome\ncart\n");
  const std::string logged = " --log-table loads --json";
  expect_success(run("load prices.csv --table prices --mode sync --once" + logged), {});
  expect_success(run("load tiers.csv --table tiers --key id --history since,until --once" + logged), {});
  expect_success(run("load visits.csv --table visits --mode append" + logged), {});
  folder.write("prices.csv", "sku,price\nMUG,7\nTRAY,20\n");
  expect_success(run("load prices.csv --table prices --mode sync --once" + logged), {.changed = 1, .unchanged = 1});
  expect_rows("select inserts, changed from loads where table_name = 'prices'", {"1|1", "0|1"});
}

}  // namespace
}  // namespace upsert::test
