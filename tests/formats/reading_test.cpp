// What is guessed about a file, and when.
#include "formats/reading/reading.h"

#include "formats/reading/sniffer.h"
#include "formats/registry.h"
#include "tests/formats/files.h"

namespace upsert::test {
namespace {

using Topic = Question::Topic;

std::optional<Topic> raised_by(Converter& converter, std::string_view text) {
  Value value;
  converter.convert({Cell::Kind::Bare, text}, value);
  return converter.question() ? std::optional(converter.question()->topic) : std::nullopt;
}

/// Reads all of a file whose columns are a label, an amount and a day.
Reading sniffed(std::string_view text, const Layout& layout = {}, const Spelling& given = {}) {
  const File file = file_of("a.csv", text);
  const auto source = open_source(file, layout, naming("amount"));
  Reading reading;
  reading.begin_file(*source, layout);
  Sniffer sniffer;
  std::vector<FieldRoute> routes;
  for (const Type type : {Type::Text, Type::Decimal, Type::Date}) {
    routes.push_back({routes.size(), routes.size()});
    reading.add_column({{.type = {type}}, given}, *source);
    sniffer.columns.emplace_back(ColumnType{type}, reading.columns.back().spelling);
  }
  while (const Record* record = source->next()) sniffer.add(*record, routes);
  sniffer.settle(reading, knows_nothing);
  return reading;
}

TEST(Questions, AreRaisedOnlyByCellsThatDependOnThem) {
  Converter amounts({.type = {Type::Decimal}}, {});
  EXPECT_EQ(raised_by(amounts, "12.5"), std::nullopt);
  EXPECT_EQ(raised_by(amounts, "12,5"), Topic::DecimalMark);
  EXPECT_EQ(raised_by(amounts, "$3"), Topic::Currency);
  EXPECT_EQ(raised_by(amounts, "€3"), Topic::Currency) << "the converter must not have learnt the dollar";
  EXPECT_EQ(raised_by(amounts, "many"), std::nullopt);
  Converter days({.type = {Type::Date}}, {});
  EXPECT_EQ(raised_by(days, "2031-02-01"), std::nullopt);
  EXPECT_EQ(raised_by(days, "01/02/2031"), Topic::DateOrder);
}

TEST(Questions, AreNotRaisedAgainOnceAnswered) {
  CellReader amounts({{.type = {Type::Decimal}}});
  Value value;
  EXPECT_TRUE(amounts.convert({Cell::Kind::Bare, "$3"}, value));
  EXPECT_FALSE(amounts.convert({Cell::Kind::Bare, "€3"}, value));
  EXPECT_EQ(amounts.problem().code, "mixed-currencies"_code);
  EXPECT_FALSE(amounts.convert({Cell::Kind::Bare, "1,234"}, value));
  EXPECT_EQ(amounts.problem().code, "ambiguous-number"_code);
}

TEST(Reading, SaysWhatWasFoundAndWhatWasGiven) {
  constexpr std::string_view kText = "Sales\nshop;amount;day\na;1.000;01/02/2031\nb;2,5;13/02/2031\nSum;1.002,5;\n";
  const Reading found = sniffed(kText);
  EXPECT_TRUE(found.delimiter.was_found() && found.header_line.was_found() && found.totals_line.was_found());
  EXPECT_EQ(found.totals_line.value, 5);
  EXPECT_TRUE(found.columns[1].spelling.decimal_mark.was_found());
  EXPECT_EQ(found.columns[1].spelling.decimal_mark.value, DecimalMark::Comma);
  EXPECT_EQ(found.columns[2].spelling.date_formats.value, Lines{"%d/%m/%Y"});

  const Reading given =
      sniffed(kText, {.delimiter = ";", .skip_rows = 1, .skip_footer = 0},
              {.decimal_mark = {DecimalMark::Point, Origin::Given}, .date_formats = {{"%m/%d/%Y"}, Origin::Given}});
  EXPECT_FALSE(given.delimiter.was_found() || given.header_line.was_found() || given.totals_line.was_found());
  EXPECT_EQ(given.columns[1].spelling.decimal_mark.value, DecimalMark::Point);
  EXPECT_EQ(given.columns[2].spelling.date_formats.value, Lines{"%m/%d/%Y"});
}

TEST(Reading, ASumCountsAWorkbooksNumbersAndItsTextAlike) {
  using enum Cell::Kind;
  ColumnClues clues(ColumnType{Type::Decimal}, {});
  for (const Cell& cell : {Cell{SheetNumber, "1.125"}, {SheetNumber, "1.5"}, {Bare, "2,5"}, {SheetNumber, "5.125"}}) {
    clues.add(cell);
  }
  EXPECT_TRUE(clues.numbers().end_with_sum);
}

TEST(Reading, FindsNothingWhereTheFileContradictsItself) {
  const Reading reading = sniffed("shop;amount;day\na;1.5;02/13/2031\nb;2,5;13/02/2031\nTotal;9;\n");
  EXPECT_FALSE(reading.totals_line.was_found());
  for (const auto& [column, spelling] : reading.columns) {
    EXPECT_FALSE(spelling.decimal_mark.is_open() || spelling.decimal_mark.was_found());
    EXPECT_FALSE(spelling.date_formats.is_open() || spelling.date_formats.was_found());
  }
}

}  // namespace
}  // namespace upsert::test
