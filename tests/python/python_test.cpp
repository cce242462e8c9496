// The Python package. Most cases are in the Python files beside this one, which are given a fresh database each.
#include <gmock/gmock.h>

#include "tests/support/database.h"
#include "tests/support/upsert.h"

namespace upsert::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

Finished run_python(Arguments arguments, const Scratch& folder, const std::string& database = {}) {
  arguments.insert(arguments.begin(), {PYTHON, "-B"});
  const Environment environment{{"PYTHONPATH", PYTHON_PACKAGES}, {"TEST_DATABASE", database}};
  return Process(std::move(arguments), {.environment = environment, .folder = folder.path()}).wait();
}

void expect_to_pass(const std::string& file, const std::string& database = {}) {
  const Scratch folder;
  const Finished run = run_python({source_path("tests/python/" + file)}, folder, database);
  EXPECT_EQ(run.exit, 0) << run.err;
  EXPECT_THAT(run.err, ContainsRegex("Ran [1-9][0-9]* tests.*\nOK\n$"));  // A skipped case would follow the OK.
}

class Python : public DatabaseTest {
 protected:
  void expect_cases_to_pass(const std::string& file) { expect_to_pass(file, db.url()); }
};
ON_BOTH_ENGINES(Python);

TEST_P(Python, Commands) { expect_cases_to_pass("commands.py"); }
TEST_P(Python, Frames) { expect_cases_to_pass("frames.py"); }
TEST_P(Python, Objects) { expect_cases_to_pass("objects.py"); }
TEST_P(Python, ThreadsAndInterrupts) { expect_cases_to_pass("interrupts.py"); }

TEST(Docs, PythonRecipesPrintWhatThePagesShow) { expect_to_pass("docs.py"); }

TEST(PythonTypes, CatchAWrongArgumentAndPassThePackage) {
  const Scratch folder;
  folder.write("use.py", R"(import upsert
count: int = upsert.load("a.csv", key=["k"], mode="sync", scope={"day": 3}, max_deletes="5%").inserts
upsert.load("a.csv", mode="merge")
upsert.load(({"k": k} for k in range(3)), db={"ENGINE": "x"}, keep_rows=True).changed_rows()
upsert.load([open("a.csv", "rb"), "b.csv"])
)");
  const Finished check = run_python(
      {"-m", "mypy", "--strict", "--cache-dir=/dev/null", "use.py", PYTHON_PACKAGES "/upsert/_commands.py"}, folder);
  EXPECT_THAT(check.out, HasSubstr(R"(use.py:3: error: Argument "mode")"));
  EXPECT_THAT(check.out, HasSubstr("Found 1 error"));
}

TEST(DaskSample, LoadsEachPartitionAsATaskOfItsOwn) {
  TestDatabase db(Engine::Postgres);
  db.execute(R"(create table orders (id int primary key, amount int) partition by range (id);
                create table low partition of orders for values from (0) to (10);
                create table middle partition of orders for values from (10) to (20);
                create table high partition of orders for values from (20) to (30);
                insert into orders values (1, 0))");
  const Scratch folder;
  folder.write("low.csv", "id,amount\n1,5\n2,6\n");
  folder.write("middle.csv", "id,amount\n11,7\n3,8\n");
  folder.write("high.csv", "id,amount\n21,9\n");
  const Finished run = run_python(
      {source_path("samples/dask/load_partitions.py"), db.url(), "id", "low.csv", "middle.csv", "high.csv"}, folder);
  EXPECT_EQ(run.exit, 3) << run.err;
  EXPECT_THAT(run.out, HasSubstr("low selects:2 inserts:1 updates:1"));
  EXPECT_THAT(run.err, HasSubstr("middle.csv:3"));
  EXPECT_EQ(db.rows("select id, amount from orders order by id"), db.rows("values (1, 5), (2, 6), (21, 9)"));
}

}  // namespace
}  // namespace upsert::test
