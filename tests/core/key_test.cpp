// When two values are the same, which is greater, and which keys look alike.
#include "core/plan/key.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

namespace upsert {
namespace {

using Values = std::vector<Value>;
/// Values are together exactly when they are in one group.
using Groups = std::vector<Values>;

Value text(std::string_view bytes) { return Value::text(bytes); }

struct Encoded {
  std::string key;
  std::string likeness;
  std::uint32_t hash = 0;
};

Encoded encode_key(const Column& column, const Values& values, std::size_t key_size = 1) {
  const Plan plan{.columns = std::vector<PlanColumn>(key_size, {column}), .key_size = key_size};
  KeyEncoder encoder(plan);
  Row row;
  encoder.assign(values, row);
  return {std::string(row.key), encoder.likeness(values), row.hash};
}

/// Calls `check` with every two values, and the order of their groups.
void for_each_pair(const Groups& groups,
                   const std::function<void(const Value&, const Value&, std::strong_ordering)>& check) {
  for (const Values& left_group : groups) {
    for (const Values& right_group : groups) {
      for (const Value& left : left_group) {
        for (const Value& right : right_group) {
          SCOPED_TRACE(to_text(left) + " and " + to_text(right));
          check(left, right, &left_group <=> &right_group);
        }
      }
    }
  }
}

void expect_together(std::string Encoded::* part, const Column& column, const Groups& groups) {
  for_each_pair(groups, [&](const Value& left, const Value& right, std::strong_ordering order) {
    const Encoded a = encode_key(column, {left});
    const Encoded b = encode_key(column, {right});
    EXPECT_EQ(a.*part == b.*part, std::is_eq(order));
    EXPECT_TRUE(std::is_neq(order) || a.hash == b.hash);
  });
}

/// `groups` ascend. Keys must agree with their meaning.
void expect_meanings(const ColumnType& type, const Groups& groups) {
  ValueComparer comparer("UTC");
  for_each_pair(groups, [&](const Value& left, const Value& right, std::strong_ordering order) {
    EXPECT_TRUE(comparer.compare(type, left, right) == order);
    EXPECT_EQ(comparer.same(type, left, right), std::is_eq(order));
  });
  expect_together(&Encoded::key, {.type = type}, groups);
}

TEST(ValueComparer, OfNumbers) {
  const auto decimal = Value::decimal;
  expect_meanings({Type::Decimal}, {{Value::null()},
                                    {decimal("-Infinity")},
                                    {decimal("-10")},
                                    {decimal("-9.5")},
                                    {decimal("0"), decimal("0.00")},
                                    {decimal("14.8")},
                                    {decimal("148"), decimal("148.00")},
                                    {decimal("1480")},
                                    {decimal("Infinity")},
                                    {decimal("NaN")}});
  expect_meanings({Type::Real}, {{Value::real(-0.5)},
                                 {Value::real(0.0), Value::real(-0.0), Value::integer(0)},
                                 {Value::real(0x1p53), Value::integer(1LL << 53)},
                                 {Value::integer((1LL << 53) + 1)},
                                 {Value::integer(INT64_MAX)},
                                 {Value::real(0x1p63)},
                                 {Value::real(std::nan(""))}});
}

TEST(ValueComparer, OfNumbersInText) {
  expect_meanings({.type = Type::Integer, .as_text = true}, {{text("-1")}, {text("9")}, {text("10")}});
  expect_meanings({.type = Type::Real, .as_text = true}, {{text("9.5")}, {text("10")}, {text("1e+20")}});
  expect_meanings({.type = Type::Decimal, .as_text = true},
                  {{text("9.5"), text("9.50")}, {text("10")}, {text("1.0e1")}, {text("1.0e10")}});
  expect_meanings({Type::Untyped}, {{Value::integer(7), text("7"), Value::real(7)},
                                    {text("1e+15"), Value::real(1e15)},
                                    {text("007")},
                                    {Value::blob("7")}});
}

TEST(ValueComparer, OfTimesInText) {
  expect_meanings({Type::Date}, {{text("2021-03-04"), text("2021-03-04T00:00:00"), text("2021-03-03 23:00-01")},
                                 {text("2021-03-04 10:00")},
                                 {text("2021-03-05")},
                                 {text("soon")}});
  expect_meanings({Type::Timestamp}, {{text("2021-03-04"), text("2021-03-04 00:00:00")},
                                      {text("2021-03-04 10:00:00"), text("2021-03-04T10:00Z"),
                                       text("2021-03-04 10:00:00.000"), text("2021-03-04 11:00+01")},
                                      {text("2021-03-04T10:00:00.5")},
                                      {text("2021-03-04 11:00:00")}});
  expect_meanings({Type::Text}, {{Value::null()}, {text("")}, {text("2021-03-04")}, {text("2021-03-04T00:00:00")}});
}

TEST(ValueComparer, ShowsAFourByteRealByItsOwnDigits) {
  EXPECT_EQ(to_text(presentable({.type = Type::Real, .bits = 32}, Value::real(0.1F))), "0.1");
  EXPECT_EQ(to_text(presentable({.type = Type::Real}, Value::real(0.1F))), "0.10000000149011612");
}

TEST(Key, FollowsItsColumnsCollation) {
  expect_together(&Encoded::key, {}, {{text("a")}, {text("A")}, {text("a ")}});
  expect_together(&Encoded::key, {.equality = Equality::IgnoringAsciiCase},
                  {{text("aB"), text("Ab")}, {text("é")}, {text("É")}});
  expect_together(&Encoded::key, {.equality = Equality::IgnoringTrailingSpaces},
                  {{text("a"), text("a  ")}, {text(" a")}, {text("a\t")}});
  const Column folded{.equality = Equality::FoldedByServer};
  EXPECT_EQ(encode_key(folded, {text("É"), text("é")}).key, encode_key(folded, {text("é"), text("é")}).key);
}

TEST(Key, LooksLikeWhatASpreadsheetWouldMakeOfIt) {
  expect_together(&Encoded::likeness, {},
                  {{text("501"), text("00501"), text(" 501 "), text("５０１")},
                   {text("5010")},
                   {text("0"), text("000")},
                   {text("Acme Inc."), text("ACME INC")},
                   {text("AcmeInc")},
                   {text("Café"), text("CAFE\u0301")},
                   {text("cafe")},
                   {text(""), Value::null()}});
  expect_together(&Encoded::likeness, {.type = {Type::Untyped}},
                  {{Value::integer(501), text("00501")}, {Value::integer(5010)}});
}

TEST(Key, HasNoLookAlikesWithoutTextOrWhenToldSo) {
  EXPECT_TRUE(KeyEncoder({.columns = {{}}, .key_size = 1}).has_look_alikes());
  EXPECT_FALSE(KeyEncoder({.columns = {{}}, .key_size = 1, .exact_keys = true}).has_look_alikes());
  EXPECT_FALSE(KeyEncoder({.columns = {{{.type = {Type::Integer}}}, {}}, .key_size = 1}).has_look_alikes());
}

TEST(Key, OfPlainValuesTakesNoRoomBesideTheirCells) {
  const Values values{text("Oslo"), Value::integer(-300), Value::real(0.5)};
  Bytes cells;
  encode_cells(cells, values);
  const auto spooled_size = [&](std::string_view key) {
    Bytes spooled;
    append_row(spooled, {.key = key, .cells = cells.view()});
    const Row row = row_at(spooled.data());
    EXPECT_EQ(row.key, key);
    EXPECT_EQ(row.cells, cells.view());
    return spooled.size();
  };
  EXPECT_EQ(spooled_size(encode_key({}, values, 2).key), spooled_size(""));
  const std::string folded = encode_key({.equality = Equality::IgnoringAsciiCase}, values, 2).key;
  EXPECT_EQ(spooled_size(folded), spooled_size("") + folded.size());
}

TEST(Key, OrdersAsItsPartsDo) {
  std::mt19937 random(4);
  const auto random_text = [&] {
    std::string bytes(random() % 3, '\0');
    for (char& byte : bytes) byte = "\0\1\2\xff"[random() % 4];
    return bytes;
  };
  const auto random_parts = [&] {
    return std::tuple{random_text(), random_text(), static_cast<std::int64_t>(random() % 5) - 2};
  };
  const auto key_of = [](const auto& parts) {
    Bytes order;
    append_key_order(order,
                     encode_key({}, {text(get<0>(parts)), text(get<1>(parts)), Value::integer(get<2>(parts))}, 3).key);
    return std::string(order.view());
  };
  for (int i = 0; i < 5000; ++i) {
    const auto left = random_parts();
    const auto right = random_parts();
    ASSERT_TRUE((key_of(left) <=> key_of(right)) == (left <=> right)) << testing::PrintToString(std::pair(left, right));
  }
}

}  // namespace
}  // namespace upsert
