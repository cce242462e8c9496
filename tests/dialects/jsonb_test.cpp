// Our spelling of plain jsonb, held to the server's.
#include "dialects/postgres/jsonb.h"

#include <array>
#include <random>

#include "core/base/text.h"
#include "tests/dialects/dialect_test.h"

namespace upsert::test {
namespace {

class Jsonb : public DialectTest {
 protected:
  /// Most are valid and plain, and the rest are only just not.
  std::string random_json(int depth) {  // NOLINT(misc-no-recursion)
    const std::string space(pick({"", "", "", " ", "\n\t"}));
    const auto kind = random_() % (depth > 2 ? 2 : 5);
    if (kind == 0)
      return space + pick({"0", "-7", "1.50", "-0.010", "12345678901234567890.1", "true", "false", "null"});
    if (kind == 1) return pick({R"("")", R"("a, b: {")", "\"é\x7F\"", R"("\"\\\b\f\n\r\t")", "10"}) + space;
    std::string members;
    for (auto count = random_() % 4; count > 0; --count) {
      if (kind > 2) members += space + '"' + pick({"", "a", "b", "B", "aa", "ab", "a b", "zz", "abc", "1"}) + "\":";
      members += random_json(depth + 1) + (count > 1 ? "," : "");
    }
    return kind > 2 ? "{" + members + space + "}" : "[" + members + "]";
  }

  std::string spoilt(std::string json) {
    const std::string part =
        pick({"", "", ",", "-", "0", ".", "e1", "\"", "\\", "\\/", "\\u0041", "é", "\n", "\f", "}", "]", ":", "-0"});
    return json.replace(random_() % json.size(), part.empty() ? 1 : 0, part);
  }

 private:
  std::string pick(std::initializer_list<const char*> choices) { return choices.begin()[random_() % choices.size()]; }

  std::mt19937 random_{3};
};
ON_POSTGRES(Jsonb);

TEST_P(Jsonb, IsSpeltAsTheServerSpellsItOrNotAtAll) {
  postgres::JsonbSpeller speller;
  std::string pairs;
  int spelt = 0;
  for (int i = 0; i < 20'000; ++i) {
    const std::string json = i % 2 == 0 ? random_json(0) : spoilt(random_json(0));
    const auto ours = is_utf8(json) ? speller.respell(json) : std::nullopt;
    if (ours) pairs += (spelt++ == 0 ? "('" : ", ('") + json + "', '" + std::string(*ours) + "')";
  }
  EXPECT_GT(spelt, 8000);
  EXPECT_EQ(db.rows("select * from (values " + pairs + ") pair(given, ours) where given::jsonb::text <> ours"), Rows{});
}

TEST_P(Jsonb, WhatIsNotPlainIsLeftToTheServerAndKeepsItsPlace) {
  start("create table t(b jsonb, j json)");
  const std::string deep = std::string(40, '[') + std::string(40, ']');
  const std::array<std::string_view, 5> texts{"1e2", R"({"bb":1,"c":2})", R"({"a":1,"a":-0})", "[ 1]", deep};
  const auto forms = [&](std::size_t column) {
    Rows all;
    database->reader(spec)->convert(column, TableReader::Form::Stored, texts,
                                    [&](std::string_view form) { all.emplace_back(form); });
    return all;
  };
  EXPECT_EQ(forms(0), (Rows{"100", R"({"c": 2, "bb": 1})", R"({"a": 0})", "[1]", deep}));
  EXPECT_EQ(forms(1), Rows(texts.begin(), texts.end()));
}

}  // namespace
}  // namespace upsert::test
