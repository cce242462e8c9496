// What a client can read of a run, and what it can do with the run afterwards.
#include "tests/service/service_test.h"

namespace upsert::test {
namespace {

class Review : public ServiceTest {
 protected:
  Json list(const std::string& id, const std::string& name_and_query) const {
    const Answer answer = get("/runs/" + id + "/" + name_and_query);
    expect_answer(answer, 200);
    return Json(answer.body);
  }

  /// The values at `pointer` in each row, each followed by a space.
  static std::string of_rows(const Json& list, std::string_view pointer) {
    std::string values;
    for (const Json& row : list.elements("/rows")) values += row.at(pointer) + ' ';
    return values;
  }

  Answer undo(const std::string& id, const std::string& query = "") const {
    return post("/runs/" + id + "/undo" + query);
  }
};
ON_BOTH_ENGINES(Review);

TEST_P(Review, PagesAndSearchesAllChanges) {
  serve("", std::string(kOneLoad) + "mode = 'sync'\n");
  // The rows fill several blocks of the listing, and the file's order is not the key's.
  const std::string filler(100, '.');
  const std::string id = preview("k,v\n9000,ÄRGER\n" + for_numbers(3, 8002, "{0},v{0}v" + filler + "\n") + "2,\n");

  const Json first = list(id, "changes");
  EXPECT_EQ(first.number("/total"), 8003);
  EXPECT_EQ(first.elements("/rows").size(), 100);
  EXPECT_EQ(first.at("/rows/0"), R"({"kind":"update","line":8003,"values":{"k":"2","v":null},"before":{"v":"b"}})");
  EXPECT_EQ(first.at("/rows/1/values/k"), "9000");
  for (int offset = 2; offset < 7000; offset += 1750) {
    EXPECT_EQ(of_rows(list(id, fmt::format("changes?offset={}&limit=1000", offset)), "/values/k"),
              for_numbers(offset + 1, offset + 1000, "{0} "));
  }
  EXPECT_EQ(of_rows(list(id, "changes?offset=8001"), "/kind"), "insert delete ");
  EXPECT_EQ(list(id, "changes?offset=9000").at("/rows"), "[]");
  EXPECT_EQ(of_rows(list(id, "changes?kinds=delete,update"), "/values/k"), "2 1 ");

  const Json found = list(id, "changes?search=V79+9v&offset=1&limit=2");
  EXPECT_EQ(found.number("/matches"), 12);
  EXPECT_EQ(of_rows(found, "/values/k"), "799 7909 ");
  EXPECT_EQ(of_rows(list(id, "changes?search=%C3%A4rg"), "/values/v"), "ÄRGER ");
  EXPECT_EQ(of_rows(list(id, "changes?search=b"), "/values/k"), "2 ");
  EXPECT_EQ(of_rows(list(id, "changes?search=799&limit=3"), "/values/k"), "799 1799 2799 ");
  EXPECT_EQ(of_rows(list(id, "changes?search=1&limit=3"), "/values/k"), "1 10 11 ");
  EXPECT_EQ(of_rows(list(id, "changes?search=1&offset=1&limit=1"), "/values/k"), "10 ");
  for (const char* query :
       {"limit=1001", "offset=-1", "kinds=all", "format=pdf", "search=%FA", "q=1", "limit=1&limit=2"}) {
    expect_answer(get("/runs/" + id + "/changes?" + query), 400);
  }
}

TEST_P(Review, ListsANewVersionAsOneUpdateAndAMarkAsADelete) {
  db.execute(
      "create table h(k int, v text, since date, until date);"
      "insert into h values (1, 'a', '2020-01-01', null), (2, 'b', '2020-01-01', null), (3, 'c', '2020-01-01', null)");
  serve("",
        "[[load]]\nname = 't'\ntable = 'h'\nkey = 'k'\nmode = 'sync'\nhistory = 'since,until'\nas-of = '2021-01-01'\n");
  const std::string previewed = preview("k,v\n5,e\n3,C\n4,d\n1,A\n");
  for (const std::string& id : {previewed, apply(previewed).report().at("/id")}) {
    const Json changes = list(id, "changes");
    EXPECT_EQ(of_rows(changes, "/kind"), "update update insert insert delete ");
    EXPECT_EQ(changes.at("/rows/0/effect") + ", " + changes.at("/rows/4/effect"), "new version, closed");
    EXPECT_EQ(of_rows(changes, "/values/v"), "C A e d b ");
    EXPECT_EQ(of_rows(changes, "/line"), "3 5 2 4 null ");
    EXPECT_EQ(changes.at("/rows/0/before"), R"({"v":"c","since":"2020-01-01"})");
  }
}

TEST_P(Review, StoresARunsRowsOnce) {
  serve("--state state");
  const std::string id = preview("k,v\n3,unheard-of\n");
  expect_mentions(folder.read("state/" + id + ".changes"), {"unheard-of"});
  EXPECT_THAT(folder.read("state/" + id + ".listing"), testing::Not(testing::HasSubstr("unheard-of")));
  EXPECT_EQ(of_rows(list(id, "changes?search=unheard"), "/values/k"), "3 ");
}

TEST_P(Review, ListsAllProblemsAndRejects) {
  serve("", std::string(kOneLoad) + "rejects = 'bad.jsonl'\nmax-rejects = 300\n");
  const std::string refused = post("/loads/t", "k,v\n" + for_numbers(2, 400, "x{0},v\n")).report().at("/id");
  expect_answer(get("/runs/" + refused + "/report"), 200, {"and 398 more like it"});
  EXPECT_EQ(list(refused, "problems").number("/total"), 399);
  EXPECT_EQ(of_rows(list(refused, "problems?search=x377"), "/line"), "377 ");
  EXPECT_EQ(list(refused, "problems").at("/rows/0/values/code"), "not-a-number");

  const std::string id = commit("k,v\n" + for_numbers(2, 250, "x{0},v{0}\n") + "3,c\n4\n");
  const Json rejects = list(id, "rejects?offset=248");
  EXPECT_EQ(of_rows(rejects, "/line"), "250 252 ");
  EXPECT_EQ(rejects.at("/rows/0/values/v"), "v250");
  EXPECT_EQ(rejects.at("/rows/1/values/(why rejected)"), "the row has 1 cell where the header has 2");
  EXPECT_EQ(of_rows(list(id, "changes"), "/values/k"), "3 ");
}

TEST_P(Review, DownloadsKeepValuesAsText) {
  serve();
  const std::string changes = "/runs/" + preview("k,v\n1,=1+1\n-3,007\n4,\"\t@x\"\n") + "/changes?format=";
  const Answer csv = get(changes + "csv");
  expect_answer(csv, 200, {"attachment", "text/csv"});
  EXPECT_EQ(csv.body, "\uFEFF(row),(line),k,v (before),v\nupdate,2,1,a,'=1+1\ninsert,3,-3,,007\ninsert,4,4,,'\t@x\n");
  folder.write("rows.xlsx", get(changes + "xlsx").body);
  EXPECT_EQ(with_openpyxl("for row in openpyxl.load_workbook('rows.xlsx').active['E2:E3']:\n"
                          "  print(row[0].data_type, row[0].value)"),
            "s =1+1\ns 007\n");
}

TEST_P(Review, UndoesACommitOnce) {
  serve("--changes changes/ --log-table log", std::string(kOneLoad) + "mode = 'sync'\n");
  const std::string previewed = preview("k,v\n2,B\n3,c\n");
  expect_answer(undo(previewed), 409, {"no commit"});
  const std::string applied = apply(previewed).report().at("/id");
  const std::string direct = commit("k,v\n2,B\n3,C\n");
  expect_answer(undo(applied), 409, {R"("file":"in.csv","line":3)", R"("exit":4)"});
  expect_answer(undo(direct, "?dryrun=true"), 400);

  const Report undo_preview = undo(direct, "?dry_run=true").report();
  EXPECT_EQ(undo_preview.at("/undoes"), direct);
  EXPECT_EQ(list(undo_preview.at("/id"), "changes").at("/rows"),
            R"([{"kind":"update","line":null,"values":{"k":"3","v":"c"},"before":{"v":"C"}}])");
  expect_table({"2|B", "3|C"});
  const std::string undone = undo(direct).report().at("/id");
  expect_answer(apply(undo_preview.at("/id")), 409, {"no longer be undone"});
  expect_answer(undo(direct), 409, {"has been undone"});
  expect_answer(undo(undone), 409, {"is an undo"});
  expect_answer(undo(applied), 200);
  expect_table({"1|a", "2|b"});
  expect_rows("select count(*) from log", {"2"});
}

TEST_P(Review, APreviewIsOutdatedOnlyByChangesToItsTableAndScope) {
  db.execute("create table r(k int primary key, region text, v text)");
  serve("", std::string(kOneLoad) + "[[load]]\nname = 'all'\ntable = 'r'\n" +
                "[[load]]\nname = 'eu'\ntable = 'r'\nscope = 'region=eu'\n[[load]]\nname = 'us'\ntable = 'r'\nscope = "
                "'region=us'\n");
  const auto preview_eu = [&](int k) {
    return post("/loads/eu?dry_run=true", fmt::format("k,v\n{},a\n", k)).report().at("/id");
  };
  const std::string first = preview_eu(1);
  commit("k,v\n3,c\n");
  expect_answer(post("/loads/us", "k,v\n2,b\n"), 200);
  expect_answer(post("/loads/all", "k,v\n2,b\n"), 200, {R"("unchanged":1)"});
  expect_answer(apply(first), 200);

  const std::string second = preview_eu(3);
  const std::string between = post("/loads/all", "k,v\n1,z\n").report().at("/id");
  expect_answer(apply(second), 409, {"something else has been committed"});
  EXPECT_EQ(get("/runs/" + second).report().at("/later_commits/0/id"), between);
}

TEST_P(Review, AnUndoSkipsOnlyTheRowsThatItsPreviewNamed) {
  serve();
  const std::string id = commit("k,v\n1,A\n2,B\n3,C\n");
  db.execute("update t set v = 'mine' where k = 1");
  const std::string skipping = "?dry_run=true&skip_conflicts=true";
  const std::string first = undo(id, skipping).report().at("/id");
  EXPECT_EQ(of_rows(list(first, "problems"), "/line"), "2 ");
  db.execute("update t set v = 'mine' where k = 2");
  expect_answer(apply(first), 409, {"not those of its preview"});
  expect_answer(apply(undo(id, skipping).report().at("/id")), 200, {R"("skipped":2)"});
  expect_table({"1|mine", "2|mine"});
}

TEST_P(Review, ACommitHasTheCountsAndRowsOfItsPreview) {
  serve("--no-undo");
  const std::string previewed = preview("k,v\n1,a\n3,c\n3,c\n");
  const Report applied = apply(previewed).report();
  EXPECT_EQ(applied.counts(), (Counts{.inserts = 1, .unchanged = 1, .duplicates = 1}));
  EXPECT_EQ(of_rows(list(applied.at("/id"), "changes"), "/values/k"), "3 ");
  expect_answer(post("/runs/" + previewed + "/discard"), 409, {"has been committed"});
  expect_answer(undo(commit("k,v\n4,d\n")), 409, {"not all that it changed was recorded"});
  expect_answer(undo(applied.at("/id")), 200);
  expect_table({"1|a", "2|b", "4|d"});
}

TEST_P(Review, ALoadThatIsPassedOverHasNoRows) {
  serve("--log-table log", "[[load]]\ntable = 't'\nmode = 'append'\nonce = true\n");
  commit("k,v\n3,c\n");
  expect_answer(apply(preview("k,v\n3,c\n")), 200);
  const std::string again = commit("k,v\n3,c\n");
  EXPECT_EQ(list(again, "changes").number("/total"), 0);
  expect_answer(undo(again), 200, {"nothing to undo"});
  expect_table({"1|a", "2|b", "3|c"});
}

TEST_P(Review, ALoadTellsItsWholeScope) {
  serve("", std::string(kOneLoad) + "scope = ['region=eu', 'day>=2026-05-01', 'order_id']\n");
  EXPECT_EQ(Json(get("/loads").body).at("/0/scope"), R"(["region=eu","day>=2026-05-01","order_id is in the file"])");
}

TEST_P(Review, AnApplyRunsTheJobsSqlAndARefusedCheckShowsTheRows) {
  db.execute("create table audit(n integer)");
  serve("",
        "after = ['insert into audit values (1)']\ncheck = ['select k from t where k > 8']\n" + std::string(kOneLoad));
  const Answer refused = post("/loads/t?dry_run=true", "k,v\n9,i\n");
  expect_answer(refused, 409);
  EXPECT_EQ(of_rows(list(refused.report().at("/id"), "changes"), "/values/k"), "9 ");
  expect_answer(apply(preview("k,v\n3,c\n")), 200);
  expect_rows("select * from audit", {"1"});
}

TEST_P(Review, ADiscardedPreviewIsGone) {
  serve();
  const std::string id = preview("k,v\n3,c\n");
  for (int times = 0; times < 2; ++times) expect_answer(post("/runs/" + id + "/discard"), 200, {R"("next":null)"});
  expect_answer(apply(id), 409, {"discarded"});
  expect_answer(get("/runs/" + id + "/changes"), 410);
}

TEST_P(Review, ARequestSetsOnlyWhatTheJobLeavesOpen) {
  db.execute("create table d(day date primary key)");
  serve("", "[[load]]\ntable = 'd'\n[[load]]\nname = 'fixed'\ntable = 'd'\ndate-format = ['%F']\n");
  const std::string dates = "day\n01/02/2020\n03.04.2020\n05/06/21\n2022-07-08\n";
  EXPECT_EQ(post("/loads/d", dates).report().at("/questions/0/name"), "dates");
  EXPECT_EQ(post("/loads/fixed", dates).report().at("/questions"), "[]");
  expect_answer(post("/loads/fixed?dates=month-first", dates), 400, {"the job has settled"});
  expect_answer(post("/loads/d?dates=month-first", dates), 200);
  expect_rows("select * from d", {"2020-01-02", "2020-03-04", "2021-05-06", "2022-07-08"});
  for (const char* name : {"old.xls", "notes.pdf", "no-ending", "book.xlsx.gz", "not-a-book.xlsx"}) {
    expect_answer(post(std::string("/loads/d?file=") + name, dates), 422, {R"("exit":3)"});
  }
}

using ReviewOfAView = Review;
ON_POSTGRES(ReviewOfAView);

TEST_P(ReviewOfAView, OffersNoUndoThatWouldLoseHiddenColumns) {
  db.execute("create view keys as select k from t");
  serve("", "[[load]]\nname = 't'\ntable = 'keys'\nkey = ['k']\nmode = 'sync'\n");
  expect_answer(undo(apply(preview("k\n1\n")).report().at("/id")), 409, {"not all that it changed was recorded"});
}

TEST_P(ReviewOfAView, RefusesAPreviewWhoseCommitTheChangesFileWouldRefuse) {
  db.execute("create view keys as select k from t");
  serve("", "changes = 'changes/'\n[[load]]\nname = 't'\ntable = 'keys'\nkey = ['k']\nmode = 'sync'\n");
  expect_answer(post("/loads/t?file=in.csv&dry_run=true", "k\n1\n"), 409,
                {"an undo could not bring back the row with k 2"});
}

}  // namespace
}  // namespace upsert::test
