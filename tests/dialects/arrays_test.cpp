// Our spelling of simple arrays, held to the server's.
#include "dialects/postgres/arrays.h"

#include <fmt/format.h>

#include <array>
#include <random>

#include "tests/dialects/dialect_test.h"

namespace upsert::test {
namespace {

class Arrays : public DialectTest {
 protected:
  /// Many are valid and simple, and the rest are only just not.
  std::string random_array() {
    std::string elements;
    for (auto count = random_() % 4; count > 0; --count) {
      elements += pick({"", "", "", " "});
      elements += random_() % 2 == 0
                      ? pick({"0", "7", "-12", "32767", "32768", "-2147483649", R"("5")", "NULL", "null"})
                      : pick({"007",      "-0",      "+1",        "1.0",     "a",      "é",       "a b",
                              "nUll",     "true",    "[1]",       "{1}",     "",       R"("")",   R"("null")",
                              R"("a,b")", R"(" a")", R"("\"\\")", R"("\n")", R"("{")", R"("a"b)", "a\\,"});
      elements += pick({"", "", "", "", "", "", " ", "\t"}) + (count > 1 ? "," : "");
    }
    return random_() % 2 == 0 ? "{" + elements + "}" : "[" + elements + "]";
  }

 private:
  std::string pick(std::initializer_list<const char*> choices) { return choices.begin()[random_() % choices.size()]; }

  std::mt19937 random_{5};
};
ON_POSTGRES(Arrays);

TEST_P(Arrays, AreSpeltAsTheServerSpellsThemOrNotAtAll) {
  for (const std::string type : {"text[]", "smallint[]", "bigint[]"}) {
    postgres::ArraySpeller speller = postgres::ArraySpeller::of({.declared = type}).value();
    std::string pairs;
    int spelt = 0;
    for (int i = 0; i < 5000; ++i) {
      const std::string array = random_array();
      if (const auto ours = speller.respell(array))
        pairs += fmt::format("{}('{}', '{}')", spelt++ == 0 ? "" : ", ", array, *ours);
    }
    EXPECT_GT(spelt, 1500);
    EXPECT_EQ(db.rows(fmt::format(R"(select * from (values {}) pair(given, ours), json_to_record(json_build_object(
                                       'v', case when given like '[%' then given::json else to_json(given) end)) r(v {})
                                     where v::text <> ours)",
                                  pairs, type)),
              Rows{});
  }
}

TEST_P(Arrays, WhatIsNotSimpleIsLeftToTheServerAndKeepsItsPlace) {
  start("create table t(a int[])");
  const std::array<std::string_view, 5> texts{"{01}", "[1, null]", "[[1],[2]]", "{ 2 }", "[0:0]={3}"};
  Rows forms;
  database->reader(spec)->convert(0, TableReader::Form::Stored, texts,
                                  [&](std::string_view form) { forms.emplace_back(form); });
  EXPECT_EQ(forms, (Rows{"{1}", "{1,NULL}", "{{1},{2}}", "{2}", "[0:0]={3}"}));
}

}  // namespace
}  // namespace upsert::test
