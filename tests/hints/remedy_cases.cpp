#include "tests/hints/remedy_cases.h"

#include "tests/behaviour/harness/load_test.h"
#include "tests/sources/archives.h"

namespace upsert::test {
namespace {

using Cases = std::vector<RemedyCase>;

const std::string text_table = "(k int primary key, v text)";
const std::string integer_table = "(k int primary key, v bigint)";
const std::string real_table = "(k int primary key, v double precision)";
const std::string date_table = "(k int primary key, v date)";
const std::string timestamp_table = "(k int primary key, v timestamp)";
const std::string wide_table = "(k int primary key, v text, w text)";
const std::string text_key = "(k text primary key)";
const std::string one_row = text_table + "; insert into t values (1, 'abc')";
const std::string two_rows = one_row + ", (2, 'd')";

RemedyCase only_on(Engine engine, RemedyCase each) {
  each.only = engine;
  return each;
}
RemedyCase on_sqlite(RemedyCase each) { return only_on(Engine::Sqlite, std::move(each)); }
RemedyCase on_postgres(RemedyCase each) { return only_on(Engine::Postgres, std::move(each)); }

RemedyCase while_locked(RemedyCase each) {
  each.is_locked_at_first = true;
  return each;
}

// clang-format off
Cases about_numbers_and_nulls() {
  const std::string defaulted = "(k int primary key, v int not null default 4, w int not null)";
  return {
    {"ambiguous-number decimal-point", integer_table, "k,v\n1,\"1,234\"\n", {"1|1234"}},
    {"ambiguous-number decimal-comma", real_table, "k,v\n1,\"1,234\"\n", {"1|1.234"}},
    {"ambiguous-number decimal-point", real_table, "k;v\n1;2.155\n", {"1|2.155"}},
    {"ambiguous-number decimal-comma", integer_table, "k,v\n1,2.155\n", {"1|2155"}},
    {"decimal-mark-found decimal-comma", real_table, "k;v\n1;1,234\n2;0,5\n", {"1|1.234", "2|0.5"}},
    {"decimal-mark-found decimal-point", real_table, "k;v\n1;1.234\n2;0.5\n", {"1|1.234", "2|0.5"}},
    {"percentage percent=fraction", real_table, "k,v\n1,41.5%\n", {"1|0.415"}},
    {"percentage percent=points", real_table, "k,v\n1,41.5%\n", {"1|41.5"}},
    {"rounded-id exact-keys", integer_table, "{\"k\":1,\"v\":1.2e+17}\n", {"1|120000000000000000"}, "", "in.jsonl"},
    {"rounded-id exact-keys", integer_table, "k,v\n1,4.00638E+12\n", {"1|4006380000000"}},
    {"not-a-number null", "(k text primary key, v int)", "k,v\nNA,NA\n", {"NA|~"}},
    on_sqlite({"not-a-number null", "(k text primary key, v real)", "k,v\nNaN,NaN\n", {"NaN|~"}}),
    {"empty-key null=v=NA", "(k text primary key, v int)", "k,v\nNA,NA\n", {"NA|~"}, "--null NA"},
    {"dump-null null", text_table, "k,v\n1,\\N\n", {"1|~"}},
    {"dump-null format", text_table, "k\tv\n1\t\\N\n2\ta\\tb\n", {"1|~", "2|a\tb"}},
    {"dump-null type", text_table, "k,v\n1,\\N\n", {"1|\\N"}},
    {"empty-text-kept null", text_table + "; insert into t values (1, '')", "k,v\n1,\n", {"1|~"}},
    {"spaces-trimmed keep-spaces", text_table, "k,v\n1, a \n", {"1| a "}},
    on_sqlite({"empty-key base=sent.csv", "(k integer primary key, v text); insert into t values (1, 'a')",
               "k,v\n1,a\n,b\n", {"1|a", "2|b"}, "", "in.csv", {"upsert export --table t --to sent.csv"}}),
    on_sqlite({"missing-field base=sent.jsonl", "(k integer primary key, v text); insert into t values (1, 'a')",
               "{\"k\":1,\"v\":\"a\"}\n{\"v\":\"b\"}\n", {"1|a", "2|b"}, "", "in.jsonl",
               {"upsert export --table t --to sent.jsonl"}}),
    {"missing-field absent", "(k int, j int)", "{\"k\":1}\n{\"k\":2,\"j\":3}\n", {"1|~", "2|3"}, "--key k,j", "in.jsonl"},
    {"no-default default=v=7", integer_table, "k,v\n1,\n", {"1|7"}, "--default v"},
    {"null-value default", defaulted, "k,v,w\n1,,2\n", {"1|4|2"}},
    {"null-value default", defaulted, "{\"k\":1,\"v\":null,\"w\":2}\n", {"1|4|2"}, "", "in.jsonl"},
    {"null-value default=w=7", defaulted, "k,v,w\n1,2,\n", {"1|2|7"}},
  };
}

Cases about_dates() {
  const std::string epochs = timestamp_table + "; insert into t values (1, 1709632801)";
  return {
    {"ambiguous-date date-format=%d/%m/%Y", date_table, "k,v\n1,03/04/2031\n", {"1|2031-04-03"}},
    {"ambiguous-date date-format=%m/%d/%Y", date_table, "k,v\n1,03/04/2031\n", {"1|2031-03-04"}},
    {"date-order-found date-format", date_table, "k,v\n1,03/04/2031\n2,13/04/2031\n", {"1|2031-04-03", "2|2031-04-13"}},
    {"not-a-date date-format=v=%m/%d/%y", date_table, "k,v\n1,3/4/21\n", {"1|2021-03-04"}},
    {"not-a-date date-format=v=excel", date_table, "k,v\n1,45356\n", {"1|2024-03-05"}},
    {"not-a-date date-format=v=days", date_table, "k,v\n1,19787\n", {"1|2024-03-05"}},
    {"not-a-date date-format=v=%s", timestamp_table, "k,v\n1,1709632801\n", {"1|2024-03-05 10:00:01"}},
    {"not-a-date date-format=v=milliseconds", timestamp_table, "k,v\n1,1709632801000\n", {"1|2024-03-05 10:00:01"}},
    {"not-a-date date-format=v=microseconds", timestamp_table, "k,v\n1,1709632801000000\n", {"1|2024-03-05 10:00:01"}},
    {"not-a-date null", date_table, "k,v\n1,0000-00-00\n", {"1|~"}},
    {"not-a-date null", date_table, "k,v\n1,never\n", {"1|~"}},
    {"not-a-date skip-footer", "(v date primary key, n int)", "v,n\n2031-01-01,5\nAll,5\n", {"2031-01-01|5"}},
    {"not-a-date type", text_key, "k\n2031-01-01\nsoon\n", {"2031-01-01", "soon"}},
    on_sqlite({"not-a-date type", date_table, "k,v\n1,17\n", {"1|17"}}),
    on_sqlite({"unknown-time-unit type", epochs, "k,v\n2,1709632801000\n", {"1|1709632801", "2|1709632801000"}}),
    {"time-in-date type", text_key, "k\n2031-01-01\n2031-01-01 10:00\n", {"2031-01-01", "2031-01-01 10:00"}},
    {"ambiguous-year first-year=1930", date_table, "k,v\n1,3/4/45\n", {"1|1945-04-03"}, "--date-format %d/%m/%y"},
    {"conflicting-date-formats date-format=v=%d/%m/%Y", date_table, "k,v\n1,3/4/2031\n", {"1|2031-04-03"},
     "--date-format %m/%d/%Y --date-format %d/%m/%Y"},
    {"unknown-zone timezone=America/Los_Angeles", timestamp_table, "k,v\n1,2031-07-01 09:00:01 PDT\n",
     {"1|2031-07-01 09:00:01"}},
    {"bad-option timezone=Europe/Berlin", date_table, "k,v\n1,2031-07-01\n", {"1|2031-07-01"}, "--timezone Berlin"},
    on_postgres({"clock-change timezone=UTC", "(k int primary key, v timestamptz)", "k,v\n1,2031-03-30 02:30:00\n",
                 {"1|2031-03-30 02:30:00+00"}, "--timezone Europe/Berlin"}),
  };
}

Cases about_layouts() {
  const std::string totals = "(k text primary key, w text, v int)";
  const std::string wide_text("k\0,\0v\0\n\0" "1\0,\0a\0\n\0", 16);
  const std::string octal = "k\tv\n1\ta\\012\n";
  return {
    {"bad-encoding encoding=cp1252", text_table, "k,v\n1,K\xF6ln\n", {"1|Köln"}},
    {"bad-encoding encoding=utf-16le", text_table, wide_text, {"1|a"}},
    {"bad-encoding encoding", text_table, "k,v\n1,a\\b\n", {"1|a\\b"}, "--encoding shift_jis"},
    {"bad-option encoding=cp1252", text_table, "k,v\n1,\x80\n", {"1|€"}, "--encoding ansi"},
    {"bad-quote quote", text_table, "k,v\n1,\"a\" b\n", {"1|\"a\" b"}},
    {"bad-quote quote", text_table, "k,v\n1,\"a\n2,b\n", {"1|\"a", "2|b"}},
    {"bad-quote escape=\\", text_table, "k,v\n1,\"a\\\"b\\\"\"\n", {"1|a\"b\""}},
    {"ambiguous-escape format=postgres", text_table, octal, {"1|a\n"}, "--format copy"},
    on_sqlite({"ambiguous-escape format=mysql", text_table, octal, {"1|61003132"}, "--format copy", "in.csv", {},
               {"update t set v = hex(v)"}}),
    {"short-row short-rows", text_table, "k,v\n1\n2,b\n", {"1|~", "2|b"}},
    {"short-row skip-footer", totals, "k,w,v\na,b,1\n\nOpen deals\nPage 1\n", {"a|b|1"}},
    {"short-row skip-footer", totals, "k,w,v\na,b,1\n\nOpen deals\nPage 1\n", {"a|b|1"}, "--skip-footer 1"},
    {"long-row skip-rows", text_table, "v\nk,v\n1,a\n", {"1|a"}, "--mode append"},
    {"not-a-number columns=k,v skip-rows", integer_table, "k,v\nno.,kg\n1,5\n", {"1|5"}},
    {"not-a-number skip-footer", "(k int primary key, v int)", "k,v\n1,5\nAll,\n", {"1|5"}},
    {"totals-row skip-footer=1", totals, "k,w,v\na,,1\nb,,2\nTotal,,3\n", {"a|~|1", "b|~|2"}},
    {"totals-row skip-footer=0", totals, "k,w,v\na,,1\nb,,2\nc,Sum:,3\n", {"a|~|1", "b|~|2", "c|Sum:|3"}},
    {"unknown-format format=csv", text_table, "k,v\n1,a\n", {"1|a"}, "", "in.data"},
    {"not-an-object format", text_table, "[{\"k\":1,\"v\":\"a\"}]\n", {"1|a"}, "", "in.jsonl"},
    {"unclear-records records=new", text_table, R"({"old":[{"k":1}],"new":[{"k":2}]})", {"2|~"}, "", "in.json"},
    {"unclear-records records", text_table, R"([{"k":1}])", {"1|~"}, "--records data", "in.json"},
    {"idle-option flatten", text_table, "k,v\n1,a\n", {"1|a"}, "--flatten"},
    {"idle-option records", text_table, "k,v\n1,a\n", {"1|a"}, "--records data"},
    {"not-data format=csv", text_table, "k,v\n1,a\n", {"1|a"}, "load in --table t --optional", "in/rows"},
    {"empty-part expect-rows=1", two_rows, "", {"1|abc"}, "load in --table t --mode sync", "in/a.csv",
     {"upsert export --table t --scope k=1 --to in/b.csv"}},
  };
}

Cases about_workbooks() {
  const std::string table = "(k int primary key)";
  const std::string months = workbook_of({{"Jan", 1}, {"Feb", 2}});
  const std::string covered = workbook_of({{"Cover", 1}, {"Rows", 2}}, "title");
  return {
    {"no-sheet sheet=Feb", table, months, {"2"}, "--sheet May", "in.xlsx"},
    {"other-sheets sheet=Feb", table, months, {"1", "2"}, "", "in.xlsx"},
    {"unread-sheet sheet", table + "; insert into t values (2)", months, {"1"}, "--mode sync", "in.xlsx"},
    {"missing-column sheet=Rows", table, covered, {"2"}, "", "in.xlsx"},
    {"no-common-columns sheet=Rows", table, covered, {"2"}, "--mode append", "in.xlsx"},
    {"unknown-format format", table, months, {"1"}},
    on_sqlite({"too-large scope=k<3", table + "; insert into t select n from " + numbers_to(1'048'576), "", {"1", "2"},
               "export --table t --to t.xlsx", "in.csv", {}, {"delete from t", "upsert load t.xlsx --table t"}}),
  };
}

Cases about_columns() {
  const std::string append = "--mode append";
  return {
    {"missing-column rename=id=k", text_table, "id,v\n1,a\n", {"1|a"}},
    {"missing-column columns=k,v", text_table, "1,a\n2,b\n", {"1|a", "2|b"}},
    {"missing-column skip-rows=60", text_table, for_numbers(1, 60, "Note {}\n") + "k,v\n1,a\n", {"1|a"}},
    {"missing-column key", "(id int default 7 primary key, v text unique)", "v\na\n", {"7|a"}},
    {"missing-column absent", text_table, "{\"k\":1}\n", {"1|~"}, "--where op=", "in.jsonl"},
    {"missing-column set=v=a", text_table, "k\n1\n", {"1|a"}, "--strict-columns"},
    {"missing-column strict-columns", text_table, "k\n1\n", {"1|~"}, "--strict-columns"},
    {"no-common-columns rename=id=k", text_table, "id\n1\n", {"1|~"}, append},
    {"no-common-columns skip-rows=1", text_table, "Title\nk,v\n1,a\n", {"1|a"}, append},
    {"no-common-columns columns=k,v", text_table, "1,a\n", {"1|a"}, append},
    {"renamed-column rename", text_table, "k,w\n1,a\n", {"1|a"}},
    {"renamed-column rename", "(k int primary key, name text, price int)", "k,prize\n1,6\n", {"1|~|6"}},
    {"renamed-column flatten", "(k int primary key, to_city text)", R"({"k":1,"to":{"city":"a"}})", {"1|a"}, "", "in.jsonl"},
    {"nested-key rename", text_key, R"({"k":{"$oid":"ab"}})", {"ab"}, "", "in.jsonl"},
    {"nested-key rename", text_key, R"({"_id":{"$oid":"ab"}})", {"ab"}, "--rename _id=k", "in.jsonl"},
    {"renamed-column ignore ignore", text_table, "k,w,x\n1,a,b\n", {"1|~"}},
    {"renamed-column add-columns", text_table, "k,w\n1,a\n", {"1|~|a"}},
    {"renamed-column columns=k,v,w skip-rows=2", wide_table, "k,both,\n,v,w\n1,a,b\n", {"1|a|b"}},
    {"repeated-column columns=k,v,w skip-rows=2", wide_table, "Title\nk,v,v\n1,a,b\n", {"1|a|b"}},
    {"repeated-column ignore=V", text_table, "k,v,V\n1,a,b\n", {"1|a"}},
    {"repeated-column rename=V=w", wide_table, "k,v,V\n1,a,b\n", {"1|a|b"}},
    {"extra-column ignore=w", text_table, "k,v,w\n1,a,b\n", {"1|a"}, "--strict-columns"},
    {"extra-column strict-columns", text_table, "k,v,w\n1,a,b\n", {"1|a"}, "--strict-columns"},
    {"columns-skipped add-columns", text_table, "k,v,w\n1,a,b\n", {"1|a|b"}},
    {"ambiguous-column rename=a-b=a_b", "(k int primary key, a_b text, \"a b\" text)", "k,a-b\n1,x\n", {"1|x|~"}},
    on_postgres({"bad-name rename=xmin=v", "(k int); drop table t", "k,xmin\n1,a\n", {"1|a"}, "--key k --create"}),
  };
}

Cases about_keys_and_modes() {
  const std::string repeats = "k,v\n" + for_numbers(1, 12, "1,{0}\n");
  const std::string codes = text_key + "; insert into t values ('a')";
  const std::string marked = "(k int primary key, v text, gone date); insert into t values (1, 'a', null)";
  const std::string versions = "(k int, v text, since date, until date); insert into t values (1, 'a', '2031-05-01', null)";
  return {
    {"no-key key=k", "(k int, v text)", "k,v\n1,a\n", {"1|a"}},
    {"no-key key", "(k int unique, v text unique)", "k,v\n1,a\n", {"1|a"}},
    {"look-alike-key exact-keys", codes, "k\nA\n", {"a", "A"}},
    {"look-alike-key keep-spaces", codes, "k\na \n", {"a"}, "--keep-spaces"},
    {"keys-differ-in-spaces keep-spaces", "(k text, v int)", "k,v\nb,1\nb ,2\n", {"b|1", "b |2"}, "--key k"},
    {"repeated-key duplicates=first", text_table, "k,v\n1,a\n1,b\n", {"1|a"}, "--duplicates error"},
    {"repeated-key duplicates=last", text_table, "k,v\n1,a\n1,b\n", {"1|b"}, "--duplicates error"},
    {"many-repeats duplicates=last", "(k int, v int)", repeats, {"1|12"}, "--key k"},
    {"many-repeats duplicates=first", "(k int, v int)", repeats, {"1|1"}, "--key k"},
    {"many-repeats newer=v", "(k int, v int)", repeats, {"1|12"}, "--key k"},
    {"many-repeats key=k,v", "(k int, v int)", repeats, {"1|1", "1|12"}, "--key k", "in.csv", {},
     {"delete from t where v between 2 and 11"}},
    {"repeats-differ duplicates", integer_table, repeats, {"1|12"}, "--rejects bad.jsonl --max-rejects 11 --mode insert"},
    {"multiple-matches multiple-matches", "(k int, v int); insert into t values (1, 1), (1, 2)", "k,v\n1,3\n",
     {"1|3", "1|3"}, "--key k"},
    {"outside-scope where=k<2", text_table, "k,v\n1,a\n2,b\n", {"1|a"}, "--scope k<2"},
    {"unclear-marker delete-when", two_rows, "k,v,op\n1,,d\n", {"2|d"}, "--delete-when op=D"},
    {"marked-as-deleted ignore", marked, "k,v,gone\n1,b,2031-01-01\n", {"1|b|~"}, "--soft-delete gone"},
    {"marked-as-deleted delete-when", marked, "k,v,gone\n1,b,2031-01-01\n", {"1|a|~"}, "--soft-delete gone", "in.csv", {},
     {"delete from t where gone is null", "update t set gone = null"}},
    {"late-change as-of=2031-06-01", versions, "k,v\n1,b\n", {"1|a|2031-05-01|2031-06-01", "1|b|2031-06-01|~"},
     "--key k --history since,until --as-of 2031-01-01"},
    {"other-history-end history-end", versions + "; update t set until = '9999-12-31'", "k,v\n1,b\n",
     {"1|a|2031-05-01|2031-06-01", "1|b|2031-06-01|9999-12-31"}, "--key k --history since,until --as-of 2031-06-01"},
    {"unclear-version type=v=decimal", text_table + "; insert into t values (1, '9')", "k,v\n1,10\n", {"1|10"}, "--newer v"},
    {"unclear-version type=v=text", text_table + "; insert into t values (1, '9')", "k,v\n1,10\n", {"1|9"}, "--newer v"},
    {"unavailable-value unchanged", one_row, "k,v\n1,__debezium_unavailable_value\n", {"1|abc"}},
    {"unfit-column history-end=9999-12-31", "(k int, since date, until date not null)", "k\n1\n",
     {"1|2031-01-01|9999-12-31"}, "--key k --history since,until --as-of 2031-01-01"},
    on_sqlite({"values-rewritten no-compare=v",
               one_row + "; create trigger loud after update on t begin update t set v = upper(v); end", "k,v\n1,x\n",
               {"1|X"}}),
  };
}

Cases about_guards() {
  const std::string many_rows = integer_table + "; insert into t select n, n from " + numbers_to(20);
  const std::string parent = two_rows + "; create table child(k int references t on delete cascade); insert into child values (2)";
  const std::string sync = "--mode sync";
  const std::string inbox = "load in --table t --once --log-table runs";
  const Texts earlier_deliveries{"insert into t values (1, 'a')", "upsert export --table t --to in/1.csv",
                                 "update t set v = 'b'", "upsert export --table t --to in/2.csv"};
  return {
    {"no-line-end whole", one_row, "k,v\n1,ab", {"1|ab"}},
    {"no-line-end whole", two_rows, "k,v\n1,abc", {"1|abc"}, sync},
    {"no-line-end expect-rows=1", two_rows, "k,v\n1,abc", {"1|abc"}, sync},
    {"no-line-end max-deletes", two_rows, "k,v\n1,abc", {"1|abc"}, sync},
    {"many-changes max-changes", one_row, "k,v\n1,x\n", {"1|x"}, "--max-changes 0"},
    {"empty-sync expect-rows", one_row, "k,v\n", {}, sync},
    {"many-deletes max-deletes", many_rows, "k,v\n1,1\n", {"1|1"}, sync},
    {"late-snapshot max-deletes", integer_table + "; insert into t values (1, 5), (2, 9)", "k,v\n1,4\n", {"1|5"},
     "--mode sync --newer v"},
    {"cascade cascade", parent, "k,v\n1,abc\n", {"1|abc"}, sync},
    on_postgres({"beyond-undo changes", two_rows + "; create table child(w int) inherits (t); insert into child values (3)",
                 "k,v\n1,abc\n", {"1|abc"}, "--mode sync --changes c.jsonl"}),
    {"overlapping-files latest", many_rows, "k,v\n" + for_numbers(2, 20, "{},0\n"), {"2|0"}, "load in --table t --mode sync",
     "in/tuesday.csv", {"upsert export --table t --to in/monday.csv"}, {"delete from t where k > 2"}},
    {"overlapping-files duplicates", many_rows, "k,v\n" + for_numbers(2, 20, "{},0\n"), {"1|1", "2|0"},
     "load in --table t --mode sync", "in/tuesday.csv", {"upsert export --table t --to in/monday.csv"},
     {"delete from t where k > 2"}},
    {"unclear-resend resent=skip", text_table, "k,v\n1,a\n", {"1|b"}, inbox, "in/3.csv", earlier_deliveries},
    {"unclear-resend resent=load", text_table, "k,v\n1,a\n", {"1|a"}, inbox, "in/3.csv", earlier_deliveries},
    {"unclear-resend log-table", "(k int, day int)", "k\n1\n", {"1|1", "1|1"},
     "--mode append --scope day=1 --log-table runs", "in.csv",
     {"upsert load in.csv --table t --mode append --scope day=1 --log-table runs",
      "update runs set scope = null, sources = null, files = 'older.csv'"}},
  };
}

Cases about_runs() {
  const std::string file = "k,v\n1,a\n2,b\n";
  const std::string load = "upsert load in.csv --table t --changes c.jsonl";
  const std::string stamped = "(k int primary key, v text, made text default (hex(randomblob(4))))";
  const std::string long_rows = "k,v\n" + for_numbers(1, 400, "{}," + std::string(50'000, 'x') + "\n");
  return {
    {"no-table create", "(k int); drop table t", file, {"1|a", "2|b"}, "--key k"},
    on_sqlite({"no-database create", text_table, file, {"1|a", "2|b"}, "--key k --db new.db", "in.csv", {},
               {"upsert load --from-db new.db --from-table t --table t"}}),
    on_sqlite({"missing-option db=new.db", text_table, file, {"1|a", "2|b"}, "--key k --create --db ''", "in.csv", {},
               {"upsert load --from-db new.db --from-table t --table t"}}),
    on_postgres({"ambiguous-table table=Ab", R"((k int); create table "Ab"(k int); create table "aB"(k int))", "k\n1\n",
                 {"1"}, "--key k --table ab", "in.csv", {}, {R"(insert into t table "Ab")"}}),
    {"no-variable var=name=a", one_row, "k,v\n", {"1|a"}, "--after 'update t set v = :name'"},
    {"too-little-memory memory", text_table, file, {"1|a", "2|b"}, "--memory 1M"},
    {"too-little-memory workers=1", text_table, file, {"1|a", "2|b"}, "--memory 50M --workers 8"},
    while_locked({"locked wait=60", text_table, file, {"1|a", "2|b"}, "--wait 0"}),
    while_locked({"deadline deadline=60", text_table, file, {"1|a", "2|b"}, "--deadline 0.2"}),
    {"changes-file-exists changes=new.jsonl", text_table, file, {"1|a", "2|b"}, "--changes c.jsonl", "in.csv",
     {load + " --dry-run"}},
    on_sqlite({"preview-shortened changes=all.jsonl", text_table, long_rows, {"400|~"},
               "--dry-run --show 400 --memory 48M --workers 1", "in.csv", {},
               {"upsert apply all.jsonl", "update t set v = null", "delete from t where k < 400"}}),
    {"conflict skip-conflicts", text_table, file, {"2|mine"}, "undo c.jsonl", "in.csv",
     {load, "update t set v = 'mine' where k = 2"}},
    on_sqlite({"unknown-values no-compare", stamped, file, {}, "undo c.jsonl", "in.csv",
               {load + " --dry-run", "upsert apply c.jsonl"}}),
    on_sqlite({"other-database other-database", text_table + "; insert into t values (1, 'a'), (2, 'b')", file, {},
               "undo c.jsonl", "in.csv", {load + " --db other.db --key k --create"}}),
  };
}

/// `{db}` stands for the test's own database.
Cases about_source_databases() {
  const std::string source = "; create table s(k int, v text); insert into s values (1, ";
  const std::string copy = "load --table t --from-db '{db}' --from-table s";
  const std::string make_other = "upsert load in.csv --db other.db --create --key k --table ";
  const std::string hidden = two_rows + source + "'a'), (2, 'b'); alter table s enable row level security; grant select on s to public;"
      "create policy own on s using (k = 1); do $$begin create role remedies login; exception when duplicate_object then end$$";
  return {
    on_sqlite({"missing-option from-db=other.db", text_table, "k,v\n1,a\n", {"1|a"}, "copy", "in.csv", {make_other + "t"}}),
    on_sqlite({"no-column except", text_table, "k,v\n1,a\n", {"1|a"}, "copy --from-db other.db --ignore u.k", "in.csv",
               {make_other + "t", make_other + "u --ignore v"}}),
    {"tracked-row-changed tracked-by", one_row + "; create table s" + text_table + "; insert into s select * from t", "",
     {"1|abc"}, copy + " --tracked-by v --before 'delete from t'"},
    {"not-plain null", integer_table + source + "'none')", "", {"1|~"}, copy},
    {"not-plain date-format=v=%d.%m.%Y", date_table + source + "'13.04.2031')", "", {"1|2031-04-13"}, copy},
    on_sqlite({"not-plain type", date_table + source + "'17')", "", {"1|17"}, copy}),
    on_postgres({"would-round type", "(k int primary key, v numeric(4,1))", "", {"1|1.3"}, 
                 "load --table t --from-db '{db}' --from-query 'select 1 as k, 1.25 as v'"}),
    on_postgres({"hidden-rows max-deletes=1", hidden, "", {"1|a"},
                 "load --table t --from-db '{db}&user=remedies' --from-table s --mode sync"}),
  };
}
// clang-format on

}  // namespace

std::vector<RemedyCase> remedy_cases() {
  Cases all;
  for (const Cases& topic :
       {about_numbers_and_nulls(), about_dates(), about_layouts(), about_workbooks(), about_columns(),
        about_keys_and_modes(), about_guards(), about_runs(), about_source_databases()}) {
    all.insert(all.end(), topic.begin(), topic.end());
  }
  return all;
}

}  // namespace upsert::test
