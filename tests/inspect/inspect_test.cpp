// `upsert inspect`, and the jobs that it prints.
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

using testing::HasSubstr;

class Inspecting : public LoadTest {
 protected:
  Outcome inspect_in_text(std::string_view contents, const std::string& flags = "") {
    folder.write(file, contents);
    const Rows before = db.snapshot();
    Outcome outcome = run(fmt::format("inspect {} --table t {}", file, flags));
    EXPECT_EQ(outcome.exit, 0) << outcome;
    EXPECT_EQ(db.snapshot(), before);
    return outcome;
  }

  Report inspect(std::string_view contents, const std::string& flags = "") {
    return inspect_in_text(contents, flags + " --json").report();
  }

  /// Runs the end of what `inspect` prints as a job.
  void run_printed_job(const std::string& printed) {
    folder.write("job.toml", printed.substr(printed.find("[[load]]")));
    const Outcome outcome = run("run job.toml");
    EXPECT_EQ(outcome.exit, 0) << printed << outcome;
  }
};

using Inspect = Inspecting;
ON_BOTH_ENGINES(Inspect);
using InspectFile = Inspecting;
ON_SQLITE(InspectFile);

constexpr std::string_view kGermanFile =
    "Ums\xE4tze, M\xE4rz "
    "2031\r\n\r\nFiliale;Datum;Betrag\r\nK\xF6ln;03/04/2031;2.155\r\nK\xF6ln;04/04/2031;1.234,50\r\n"
    "Gie\xDF"
    "en;03/04/2031;2.155\r\nGie\xDF"
    "en;25/04/2031;-12,5\r\n";

TEST_P(Inspect, LeadsFromAGermanFileToItsRowsWithOneAnswer) {
  for (const bool has_table : {false, true}) {
    if (has_table) db.execute(R"(drop table t; create table t("Filiale" text, "Datum" date, "Betrag" numeric(9,2)))");
    const Report first = inspect(kGermanFile);
    ASSERT_EQ(first.elements("/questions").size(), 1);
    EXPECT_EQ(first.at("/questions/0/choices"), R"([{"option":"encoding","value":"cp1252"}])");
    EXPECT_EQ(first.number("/header_line"), 3);

    const std::string printed = inspect_in_text(kGermanFile, "--encoding cp1252").out;
    EXPECT_THAT(printed, testing::Not(HasSubstr("Not settled")));
    run_printed_job(printed);
    expect_rows(
        R"(select "Filiale", "Datum", cast("Betrag" * 100 as integer) from t)",
        {"Köln|2031-04-03|215500", "Köln|2031-04-04|123450", "Gießen|2031-04-03|215500", "Gießen|2031-04-25|-1250"});
  }
}

TEST_P(Inspect, TellsWhichColumnsFit) {
  db.execute("create table t(k int primary key, n int, must date not null, more text)");
  const Report report = inspect("K,n,must,other\n1,x,2031-01-01,a\n2,2,,b\n3,1.5,2031-01-02,c\n");
  EXPECT_EQ(report.at("/columns/0/table_column"), "k");
  EXPECT_EQ(report.at("/columns/0/bad_cells"), "null");
  EXPECT_EQ(report.number("/columns/1/bad_cells/count"), 2);
  EXPECT_THAT(report.at("/columns/1/bad_cells/hint"), HasSubstr("--null"));
  EXPECT_EQ(report.number("/columns/2/bad_cells/line"), 3);
  EXPECT_EQ(report.at("/columns/3/table_column"), "null");
  EXPECT_EQ(report.at("/not_in_file"), R"(["more"])");
  EXPECT_EQ(report.at("/questions/0/choices/0/value"), "other=more");
}

TEST_P(Inspect, ComparesKeysAsTheTableDoes) {
  db.execute("create table t(a int, b date, c text)");
  EXPECT_EQ(inspect("a,b,c\n7,2031-01-05,7\n07,5 Jan 2031,07\n").at("/keys"), R"([["c"]])");
}

TEST_P(InspectFile, DescribesEachColumn) {
  const Report report = inspect("id,zip,paid,at\n1,00501,true,\n2,00501,false,2031-01-05 10:00:00\n");
  EXPECT_EQ(report.number("/records"), 2);
  Texts columns;
  for (const Json& column : report.elements("/columns")) {
    columns.push_back(fmt::format("{} {} {}", column.at("/type"), column.at("/empty"), column.at("/examples")));
  }
  EXPECT_EQ(columns, (Texts{R"(integer 0 ["1","2"])", R"(text 0 ["00501"])", R"(boolean 0 ["true","false"])",
                            R"(timestamp 1 ["2031-01-05 10:00:00"])"}));
}

TEST_P(InspectFile, PutsIdsBeforeAmountsAndNeverSettlesOnAnAmount) {
  EXPECT_EQ(inspect("weight,name,order_id\n1.5,a,1\n2.5,b,2\n").at("/keys"), R"([["order_id"],["name"],["weight"]])");
  const Report chance = inspect("price,shop,day\n1,a,2031-01-01\n2,a,2031-01-02\n3,b,2031-01-01\n");
  EXPECT_EQ(chance.at("/keys"), R"([["price"],["shop","day"]])");
  EXPECT_THAT(chance.at("/job"), HasSubstr("\nkey = \"shop,day\"\n"));
  EXPECT_THAT(inspect("price,shop\n1,a\n2,a\n").at("/job"),
              testing::AllOf(HasSubstr("#   mode = \"append\""), testing::Not(HasSubstr("key = "))));
}

TEST_P(InspectFile, ProposesNoKeyThatHasEmptyCells) {
  EXPECT_THAT(inspect("code,shop,day\nA,x,1\nB,x,2\n,y,1\n").at("/job"), HasSubstr("\nkey = \"shop,day\"\n"));
  EXPECT_THAT(inspect("code,shop\nA,x\n,x\n").at("/job"), testing::Not(HasSubstr("key = ")));
}

TEST_P(InspectFile, PrintsACommandThatGuardsAKeyWhichTheTableDoesNotDeclare) {
  file = "it's here.csv";
  folder.write(file, "sku,n\nA,-\nB,1\n");
  const std::string command =
      run_upsert({"inspect", file, "--table", "t", "--db", url, "--null", "-", "--json"}, {.folder = folder.path()})
          .report()
          .at("/command");
  const auto run_command = [&] {
    return Process({"/bin/sh", "-c", upsert_executable() + command.substr(command.find(' '))},
                   {.folder = folder.path()})
        .wait()
        .exit;
  };
  EXPECT_EQ(run_command(), 0) << command;
  expect_table({"A|~", "B|1"});
  folder.write(file, "sku,n\nA,1\nA,2\n");
  EXPECT_EQ(run_command(), 3);
  file = "in.csv";
  EXPECT_THAT(inspect("sku,n\nA,1\nB,1\n").at("/command"), testing::Not(HasSubstr("--duplicates")));
}

TEST_P(InspectFile, ChecksKeysOverTheWholeFile) {
  const std::string rows = "a,b\n" + for_numbers(1, 9000, "{0},x\n");
  EXPECT_EQ(inspect(rows + "1,y\n", "--memory 48M").at("/keys"), R"([["a","b"]])");
  EXPECT_EQ(inspect(rows + ",y\n").at("/keys"), R"([["a","b"]])");
  const Report none = inspect(rows + "17,x\n");
  EXPECT_EQ(none.at("/keys"), "[]");
  EXPECT_THAT(none.wording("/notices"), HasSubstr("records 17 and 9001 are equal"));
}

TEST_P(InspectFile, SettlesWhatCanMeanOnlyOneThing) {
  run_printed_job(
      inspect_in_text("id|due|cost|note\n1|01-31-2031|$1,200.50|NA\n2|N/A|(3)|\\N\n3|02-03-2031|NA|x\n").out);
  expect_rows("select id, due, cost, note from t", {"1|2031-01-31|1200.5|NA", "2|~|-3|~", "3|2031-02-03|~|x"});
}

TEST_P(InspectFile, AsksWhatCanMeanTwoThings) {
  const std::vector<std::pair<std::string, std::string>> cases{{"id,v\n1,\"1,234\"\n", "decimal-point"},
                                                               {"id;v\n1;2.155\n", "decimal-point"},
                                                               {"id,v\n1,03/04/2031\n", "date-format"},
                                                               {"id,v\n1,25/04/31\n", "date-format"},
                                                               {"id,v\n1,4%\n", "percent"},
                                                               {"id,v\n1,4\n2,-\n", "null"},
                                                               {"id,v,w\n1,a,b\n2,b\n", "short-rows"},
                                                               {"id,v\na,1\nb,2\nTotal,3\n", "skip-footer"},
                                                               {"1,a\n2,b\n", "columns"},
                                                               {"id\tv\n1\t\\N\n", "format"}};
  for (const auto& [contents, option] : cases) {
    const Report report = inspect(contents);
    ASSERT_EQ(report.elements("/questions").size(), 1) << contents;
    EXPECT_EQ(report.at("/questions/0/choices/0/option"), option);
    EXPECT_THAT(report.at("/job"), HasSubstr("\n#   " + option)) << contents;
  }
}

TEST_P(InspectFile, PrintsChoicesThatWorkBesideTheSettledOptions) {
  std::string printed = inspect_in_text("id,a,b\n1,25/04/2031,03/04/2031\n").out;
  printed.erase(printed.find("#   "), 4);
  run_printed_job(printed);
  expect_table({"1|2031-04-25|2031-04-03"});
}

TEST_P(InspectFile, ReadsAJsonWrapperWhoseFieldsComeLate) {
  file = "in.json";
  run_printed_job(inspect_in_text(R"({"count":2,"data":[{"id":1},{"id":2,"late":"x"}]})").out);
  expect_table({"1|~", "2|x"});
}

TEST_P(InspectFile, KeepsTheFilesTextOutOfTheTerminalAndTheJobsSyntax) {
  const std::string printed = inspect_in_text("\"${a} \"\"\x1B[2J\n#\",v\n1,\x1B[31m\n2,\x1B[31m\n").out;
  EXPECT_THAT(printed, testing::Not(HasSubstr("\x1B")));
  run_printed_job(printed);
  expect_rows("select count(*) from t", {"2"});
}

TEST_P(InspectFile, PrefersAUniqueIndexToAKeyByChance) {
  db.execute("create table t(id int primary key, mark text unique, born date)");
  EXPECT_THAT(inspect_in_text("mark,born\nM1,1980-01-02\nM2,1975-05-06\n").out, HasSubstr("key = \"mark\""));
}

TEST_P(InspectFile, WarnsOfARenameIntoAForeignKey) {
  db.execute("create table p(id int primary key); create table t(k int primary key, p_id int references p(id))");
  EXPECT_THAT(inspect_in_text("k,code\n1,007\n").out, HasSubstr("look-up"));
}

TEST_P(InspectFile, RefusesWhatItCannotRead) {
  folder.write("a.csv", "");
  folder.write("b.csv", "k\n1\n");
  expect_failure(run("inspect a.csv --table t --json"), {3, {}, {"empty"}});
  expect_failure(run("inspect *.csv --table t --json"), {2, {}, {"2 files"}});
  expect_failure(run("inspect b.csv --json"), {2, {}, {"--db needs --table"}});
  expect_failure(run("inspect b.csv --table t --percent x --json"), {2, {}, {"--percent"}});
}

}  // namespace
}  // namespace upsert::test
