#include <fmt/format.h>

#include "formats/registry.h"
#include "formats/stream/file_limits.h"
#include "tests/formats/files.h"

namespace upsert::test {
namespace {

TEST(Json, KeepsKindsAndExactDigits) {
  EXPECT_EQ(read_all("in.jsonl", R"({"a":" \u00e9 ","b":123456789012345678901234.50 ,"c":true,"d":null,"\u0065":NaN})"),
            (Lines{"a|b|c|d|e", "1: \" é \"|number(123456789012345678901234.50)|boolean(true)|null|number(NaN)"}));
}

TEST(Json, MakesNestedValuesCompact) {
  EXPECT_EQ(read_all("in.jsonl", R"({"a": [1.0, {"x y": "\u00e9\n,", "z": null}, []], "b": { }})")[1],
            R"(1: json([1.0,{"x y":"é\n,","z":null},[]])|json({}))");
}

TEST(Json, GrowsItsFieldsAndTellsAbsentFromNull) {
  EXPECT_EQ(read_all("in.ndjson", "{\"k\":1}\r\n\r\n{}\n{\"v\":null,\"k\":2}\r{\"v\":3}"),
            (Lines{"k|v", "1: number(1)", "4: number(2)|null", "5: absent|number(3)"}));
}

TEST(Json, MarksABadLineAndReadsOn) {
  for (const char* line : {R"({"k":1,"k":2})",
                           "[1]",
                           "7",
                           R"({"k":01})",
                           R"({"k":1.})",
                           R"({"k":tru})",
                           R"({"k":})",
                           R"({"k":1,})",
                           R"({"k":1} x)",
                           R"({"k":1}{"k":2})",
                           R"({"k":"a)",
                           R"({"k":1 2})",
                           R"({"k":[1,]})",
                           R"({"k":[1})",
                           R"({"k":{"a"}})",
                           R"({"k":"a":1})",
                           R"({"k":1}})",
                           R"({"k":[[1]})",
                           R"({"k":{"a":1})",
                           "{"}) {
    EXPECT_THAT(read_all("in.jsonl", fmt::format("{}\n{{\"k\":9}}\n", line)),
                testing::ElementsAre("k", testing::StartsWith("1! "), "2: number(9)"))
        << line;
  }
}

TEST(Json, BadEscapeSpoilsOnlyItsValue) {
  for (const char* value :
       {R"("cut \ud83d")", R"("\udc00")", R"("\ud83d\u0041")", R"("C:\dir")", R"([{"\ud83d":1}])"}) {
    const Lines lines = read_all("in.json", fmt::format(R"([{{"v":{},"k":"a"}},{{"v":"b"}}])", value));
    EXPECT_THAT(lines, testing::ElementsAre("v|k", says("1: error(", R"(lone surrogate or an unknown escape)|"a")"),
                                            R"(1: "b"|absent)"));
  }
  EXPECT_THAT(read_all("in.json", R"([{"\ud83d":[1],"k":1}])"), testing::ElementsAre("k", says("1! ", "surrogate")));
  EXPECT_THAT(refusal_of("in.jsonl", R"({"v":"\ud83d","k":{})"), says("exit 3", "cut off"));
}

TEST(Json, RefusesLinesThatAreCutOrEmpty) {
  EXPECT_THAT(refusal_of("in.jsonl", "{\"k\":1}\n{\"k\":2"), says("exit 3, line 2", "cut off"));
  EXPECT_THAT(refusal_of("in.jsonl", "\n"), says("exit 3", "empty"));
}

TEST(Json, FramesAnArraysElements) {
  EXPECT_THAT(read_all("in.json", "\uFEFF[\n {\"k\":\n\"}\\\",\\\\\"},{\"k\":[1]}\n, \"a,]\", [2]\n]\n"),
              testing::ElementsAre("k", "2: \"}\",\\\"", "3: json([1])", says("4! ", "not a JSON object"),
                                   says("4! ", "not a JSON object")));
  EXPECT_EQ(read_all("in.json", " [ ] "), Lines{""});
}

TEST(Json, ReadsObjectsThatFollowOneAnother) {
  EXPECT_EQ(read_all("in.json", "{\n\"k\":1\n}\n{\"k\":2}"), (Lines{"k", "1: number(1)", "4: number(2)"}));
}

TEST(Json, RefusesAnArrayCutAnywhere) {
  const std::string whole = R"([{"k":"a","v":[1]}, {"k":2}])";
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(refusal_of("in.json", whole.substr(0, size)), testing::StartsWith("exit 3")) << size;
  }
}

TEST(Json, RefusesAMalformedArray) {
  for (const char* text : {R"([{"k":1},])", R"([,{"k":1}])", R"([{"k":1}{"k":2}])", R"([{"k":1}] x)", R"([{"k" 1}])"}) {
    EXPECT_THAT(refusal_of("in.json", text), testing::StartsWith("exit 3, line 1")) << text;
  }
}

TEST(Json, StreamsAnArrayLongerThanItsWindow) {
  const Lines lines = read_all("in.json", "[" + repeated("{\"k\":\"\\\"é\"},\r\n", 30'000) + "{\"k\":1}]");
  EXPECT_EQ(lines.size(), 30'002);
  EXPECT_EQ(lines[30'000], "30000: \"\"é\"");
}

TEST(Json, KeepsToItsLimits) {
  const auto nested = [](std::size_t depth) {
    return fmt::format("{{\"k\":{}{}}}\n", repeated("[", depth - 1), repeated("]", depth - 1));
  };
  EXPECT_THAT(read_all("in.jsonl", nested(kMaxJsonDepth))[1], testing::StartsWith("1: json("));
  EXPECT_THAT(refusal_of("in.jsonl", nested(kMaxJsonDepth + 1)), says("exit 3, line 1", "128"));
  EXPECT_THAT(refusal_of("in.json", "[\n" + repeated("[", kMaxRecordBytes + 9)), says("exit 3, line 2", "64 MiB"));

  std::string wide = "{\"k\":0";
  for (std::size_t field = 0; field < kMaxColumns; ++field) wide += fmt::format(",\"{}\":0", field);
  EXPECT_THAT(refusal_of("in.jsonl", wide + "}\n"), says("exit 3, line 1", "2000 columns"));
}

Lines read_keyed(std::string_view json, const Layout& layout = {}) {
  return read_all("in.json", json, layout, naming("k"));
}

std::string refusal_of_keyed(std::string_view json, const Layout& layout = {}) {
  return failure_of([&] { read_keyed(json, layout); });
}

TEST(Json, ReadsTheListThatAnObjectWraps) {
  EXPECT_EQ(read_keyed("{\"a\\\"\": \"[\", \"tags\": [1], \"page\": {\"k\": [{}]}, \"errors\": [],\n"
                       "\"rows\" : [{\"k\":1},\n{\"k\":2}], \"more\": false}\n"),
            (Lines{"k", "2: number(1)", "3: number(2)"}));
  EXPECT_EQ(read_keyed(R"({"count":0,"rows":[]})"), Lines{""});
  EXPECT_EQ(read_all("in.json", R"({"rows":[{"k":1}]})"), (Lines{"k", "1: number(1)"}));
}

TEST(Json, StreamsAWrappedListLongerThanARecordMayBe) {
  const std::string record = "{\"k\":1" + std::string(kMebibyte, ' ') + "},";
  EXPECT_EQ(read_keyed("{\"rows\":[" + repeated(record, 65) + "{\"k\":2}]}").size(), 67);
}

TEST(Json, KeepsAnObjectThatIsARecord) {
  EXPECT_EQ(read_keyed(R"({"parts":[{"k":2}],"k":1})").front(), "parts|k");
  EXPECT_EQ(read_keyed(R"({"parts":[{"k":2}]} {"parts":[]})").front(), "parts");
  EXPECT_EQ(read_all("in.json", R"({"n":1,"parts":[2]})").front(), "n|parts");
}

TEST(Json, TellsAWrapperByTheTablesColumnsIfThereIsNoKey) {
  const char* json = R"({"n":1,"parts":[{"k":2}]})";
  const File file = file_of("in.json", json);
  EXPECT_EQ(open_source(file, {}, {}, naming("k"))->found_layout().records, "parts");
  EXPECT_EQ(open_source(file, {}, {}, naming("n"))->found_layout().records, std::nullopt);
  EXPECT_THAT(refusal_of("in.json", json), says("exit 3", "--records parts; if it is one record"));
}

TEST(Json, NeedsANameToChooseAmongLists) {
  const char* json = R"({"old":[{"k":1}],"n\u0065w":[{"k":2}]})";
  EXPECT_THAT(refusal_of_keyed(json), says("exit 3", "--records old; or --records new"));
  EXPECT_EQ(read_keyed(json, {.records = "new"}), (Lines{"k", "1: number(2)"}));
  EXPECT_EQ(read_keyed(R"({"k":1,"parts":[{"k":2}]})", {.records = "parts"}), (Lines{"k", "1: number(2)"}));
  EXPECT_THAT(refusal_of_keyed(json, {.records = "gone"}), says("exit 3", R"(no list of records called "gone")"));
  EXPECT_THAT(refusal_of_keyed(R"([{"k":1}])", {.records = "new"}), says("exit 3", "leave out --records"));
}

Layout with_paths(std::initializer_list<const char*> names, std::optional<std::string> records = {}) {
  Layout layout{.records = std::move(records)};
  for (const char* name : names) layout.nesting.paths.push_back({name, FieldPath::Use::Loaded});
  return layout;
}

TEST(JsonPaths, TellAMissingStepFromANullAndFromOneThatIsNoObject) {
  const char* lines = R"({"a":{"b":{"c":1}}}
{"a":{"b":[]}}
{"a":null}
{"a":{"b":7}})";
  EXPECT_THAT(read_all("in.jsonl", lines, with_paths({"a.b.c"})),
              testing::ElementsAre("a.b.c|a", R"(1: number(1)|json({"b":{"c":1}}))", R"(2: absent|json({"b":[]}))",
                                   "3: null|null", says("4: error(", R"("a.b" is not an object)")));
}

TEST(JsonPaths, PreferANameThatHasTheDotAndThenTheExactSpelling) {
  for (const char* line : {R"({"a.b":1,"a":{"b":2}})", R"({"a":{"b":2},"a.b":1})", R"({"a":null,"a.b":1})",
                           R"({"a":{"B":2,"b":1}})", R"({"a":{"B":1}})"}) {
    EXPECT_THAT(read_all("in.jsonl", line, with_paths({"a.b"}))[1], testing::HasSubstr("number(1)")) << line;
  }
  EXPECT_THAT(read_all("in.jsonl", R"({"a":{"b":1,"b":1}})", with_paths({"a.b"}))[1], says("1! ", "twice"));
}

TEST(JsonPaths, PassAnObjectWithEndlessNames) {
  std::string lines;
  for (std::size_t id = 0; id < 5 * kMaxColumns; ++id)
    lines += fmt::format(R"({{"a":{{"{0}":[0],"b":{0}}}}})"
                         "\n",
                         id);
  EXPECT_EQ(read_all("in.jsonl", lines, with_paths({"a.b"})).back(),
            R"(10000: number(9999)|json({"9999":[0],"b":9999}))");
}

TEST(JsonPaths, FindTheSameRecordsInEveryKindOfFile) {
  const std::string page = R"({"data":{"orders":[{"items":[{"k":1},{"k":2}] ,"who":{"id":7} },{"who":null,)"
                           R"("items":{"k":3}},{"who":{"id":8}},{"items":null}], "shop":"a"},"page":5})";
  const Layout layout = with_paths({"../who.id", "../../shop", "../../../page"}, "data.orders.items");
  const Lines records{"../who.id|../../shop|../../../page|k", R"(1: number(7)|"a"|number(5)|number(1))",
                      R"(1: number(7)|"a"|number(5)|number(2))", R"(1: null|"a"|number(5)|number(3))"};
  EXPECT_EQ(read_all("in.jsonl", page, layout), records);
  EXPECT_EQ(read_all("in.json", page, layout), records);
  EXPECT_EQ(read_all("in.json", '[' + page + ']', layout), records);
  for (std::size_t size = 1; size < page.size(); ++size) {
    for (const char* name : {"in.json", "in.jsonl"})
      EXPECT_THAT(refusal_of(name, page.substr(0, size), layout), testing::StartsWith("exit 3")) << name << size;
  }
}

TEST(JsonPaths, GiveEachRecordItsOwnLine) {
  EXPECT_THAT(read_all("in.json", "[{\"a\":[\n{\"k\":1},\r\n{ },\n7\n]}]", {.records = "a"}),
              testing::ElementsAre("k", "2: number(1)", says("4! ", "not a JSON object")));
}

TEST(JsonPaths, MakeOneBadRowOfALineThatCannotBeWalked) {
  for (const char* line : {R"({"a":[{"k":1}],"a":[]})", R"({"a":[{"k":1},]})", R"({"a":[{"k":1}]} x)", R"({"a":})",
                           R"({"a":[{"k":1}})", R"({"a":[{"k":1}]}{})", "[{", "7"}) {
    EXPECT_THAT(read_all("in.jsonl", fmt::format("{}\n{{\"a\":[{{\"k\":9}}]}}\n", line), {.records = "a"}),
                testing::ElementsAre("k", testing::StartsWith("1! "), "2: number(9)"))
        << line;
  }
}

TEST(JsonPaths, StreamANestedListLongerThanARecordMayBe) {
  const std::string order = R"({"items":[{"k":1}])" + std::string(kMebibyte, ' ') + "},";
  const std::string json = R"({"data":{"orders":[)" + repeated(order, 65) + R"({"items":[]}]}})";
  EXPECT_EQ(read_keyed(json, {.records = "data.orders.items"}).size(), 66);
}

TEST(Json, RefusesAnObjectOfColumns) {
  for (const char* json : {R"({"k":[1,2],"v":["a","b"]})", R"({"k":{"0":1},"v":{"0":"a"}})"}) {
    EXPECT_THAT(refusal_of_keyed(json), says("exit 3", "holds columns")) << json;
    EXPECT_THAT(refusal_of("in.json", json), says("exit 3", "holds columns")) << json;
  }
  EXPECT_THAT(refusal_of_keyed(R"({"k":[1],"v":[{"k":2}]})"), says("exit 3", "holds columns"));
}

TEST(Json, RefusesAWrapperCutAnywhere) {
  const std::string whole = R"({"n":1,"rows":[{"k":"a"}],"next":"b"})";
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(refusal_of_keyed(whole.substr(0, size)), testing::StartsWith("exit 3")) << size;
  }
}

}  // namespace
}  // namespace upsert::test
