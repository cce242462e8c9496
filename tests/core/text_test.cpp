// How messages show text and rows.
#include "core/base/text.h"

#include <gtest/gtest.h>

#include "core/plan/plan.h"
#include "core/rows/row.h"

namespace upsert {
namespace {

TEST(Text, CannotSteerATerminal) {
  EXPECT_EQ(printable("é\n\x1b[2J\xc2\x9b\xff"), R"(é\n\x1b[2J\u009b\xff)");
  EXPECT_EQ(printable(std::string{'\xe2', '\x80', '\xae'}), "\\u202e");
}

TEST(Text, IsCutBetweenCharacters) {
  const std::string start(79, 'a');
  EXPECT_EQ(in_quotes(start + "b"), '"' + start + "b\"");
  EXPECT_EQ(abbreviated(start + "é"), start + "...");
}

TEST(Text, IsUtf8OnlyInItsShortestForm) {
  EXPECT_TRUE(is_utf8("a é \U0001F600"));
  for (const char* bytes : {"\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xc3"}) EXPECT_FALSE(is_utf8(bytes));
}

TEST(Text, OfARowNamesItsColumns) {
  const Plan plan{.columns = {{{"sku"}}, {{"bin"}}, {{"note"}}, {{"qty"}}}, .key_size = 2};
  Bytes cells;
  encode_cells(cells, std::vector{Value::text("A-1"), Value::null(), Value{}, Value::integer(3)});
  EXPECT_EQ(describe_key(plan, cells.view()), R"(sku "A-1", bin NULL)");
  EXPECT_EQ(describe_row(plan, cells.view()), R"(sku "A-1", bin NULL, qty 3)");
}

}  // namespace
}  // namespace upsert
