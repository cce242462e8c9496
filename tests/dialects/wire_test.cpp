// PostgreSQL's formats, and whether core/ converts text to exactly what the server would store for it.
#include "dialects/postgres/wire.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

#include "core/values/calendar.h"
#include "core/values/conversion.h"
#include "tests/dialects/dialect_test.h"

namespace upsert::test {
namespace {

TEST(PostgresWire, DecodesWhatItEncodes) {
  using enum Value::Kind;
  const std::vector<std::pair<ColumnType, std::vector<Value>>> samples{
      {{.type = Type::Integer, .bits = 16}, {Value::integer(-32768), Value::integer(32767)}},
      {{.type = Type::Integer, .bits = 32}, {Value::integer(INT32_MIN), Value::integer(INT32_MAX)}},
      {{.type = Type::Real, .bits = 32}, {Value::real(0.1F), Value::real(-0.0)}},
      {{.type = Type::Real}, {Value::real(5e-324), Value::real(std::numeric_limits<double>::quiet_NaN())}},
      {{.type = Type::Boolean}, {Value::boolean(true), Value::boolean(false)}},
      {{.type = Type::Date}, {{Date, -1}, {Date, kStartOfTime}, {Date, kEndOfTime}}},
      {{.type = Type::Instant}, {{Instant, -1}, {Instant, kEndOfTime}}},
      {{.type = Type::Uuid}, {Value::text("00112233-4455-6677-8899-aabbccddeeff")}},
      {{.type = Type::Date, .as_text = true}, {Value::text("2021-03-04")}},
      {{.type = Type::Decimal},
       {Value::decimal("0"), Value::decimal("0.00"), Value::decimal("-9999"), Value::decimal("100000000"),
        Value::decimal("-0.000010"), Value::decimal("NaN"), Value::decimal("-Infinity")}},
  };
  for (const auto& [type, values] : samples) {
    const postgres::Wire& wire = postgres::wire_for(type);
    for (const Value& value : values) {
      Bytes field;
      Bytes scratch;
      postgres::append_field(field, wire, value);
      EXPECT_EQ(load_big_endian<std::uint32_t>(field.data()), field.size() - 4);
      EXPECT_TRUE(wire.decode(field.view().substr(4), scratch) == value) << wire.name << ' ' << to_text(value);
    }
  }
}

class ServerAgrees : public DialectTest {
 protected:
  /// Has the server and core/ each convert random texts to `type`. They must refuse the same ones, and the others must
  /// be alike when the server's value is read, and when ours is written.
  void expect_agreement(const std::string& type, const std::function<std::string()>& random_text) {
    SCOPED_TRACE(type);
    Rows texts(400);
    std::ranges::generate(texts, random_text);
    start(fmt::format(R"(
        drop table if exists t, theirs;
        create or replace function try(v text) returns text language plpgsql as
          'begin return v::{0}; exception when data_exception then return null; end';
        create table t(source text, v {0});
        insert into t select s, try(s)::{0} from unnest(array['{1}']) s;
        create table theirs as select * from t where v is not null)",
                      type, fmt::join(texts, "','")));

    Converter converter(spec.columns[1], {});
    Rows accepted;
    database->reader(spec)->scan([&](std::span<const Value> row, std::string_view) {
      Value ours = Value::null();
      const bool good = converter.convert({Cell::Kind::Bare, row[0].bytes}, ours);
      EXPECT_EQ(good ? to_text(ours) : "", to_text(row[1])) << row[0].bytes;
      if (good) accepted.push_back(fmt::format("{0}|{0}", row[0].bytes));
    });
    ASSERT_GT(accepted.size(), texts.size() / 10);
    remove(changes(""));
    insert(accepted);
    commit();
    EXPECT_EQ(db.rows("select * from t"), db.rows("select * from theirs"));
  }

  int between(int least, int most) { return std::uniform_int_distribution(least, most)(random_); }
  std::string one_of(const Rows& choices) { return choices[random_() % choices.size()]; }

  /// Mostly those that make rounding hard.
  std::string digits(int least, int most) {
    std::string text(static_cast<std::size_t>(between(least, most)), '0');
    for (char& digit : text) digit = one_of({"0", "0", "9", "9", "5", "5", "4", "1", "7"}).front();
    return text;
  }

  std::string number() {
    std::string text = one_of({"", "", "-", "+"});
    text += digits(1, between(1, 12));
    if (between(0, 3) > 0) text += "." + digits(0, 12);
    return between(0, 2) > 0 ? text : fmt::format("{}e{}", text, between(-14, 8));
  }

  std::string date() {
    const int year = between(0, 1) == 0 ? between(1995, 2005) : between(1, 12'000);
    const int month = between(1, 12);
    return fmt::format("{:04}-{:02}-{:02}", year, month, between(1, 31));
  }

  std::string timestamp() {
    std::string text = date();
    text += one_of({" 00:00:00", "T23:59:59", " 12:34:56"});
    return between(0, 5) > 0 ? text + "." + digits(1, 9) : text;
  }

 private:
  std::mt19937 random_{20'210'304};
};
ON_POSTGRES(ServerAgrees);

TEST_P(ServerAgrees, OnDecimals) {
  for (const char* type :
       {"numeric", "numeric(8, 2)", "numeric(5)", "numeric(4, -2)", "numeric(3, 5)", "numeric(30, 9)"}) {
    expect_agreement(type, [&] { return number(); });
  }
}

TEST_P(ServerAgrees, OnReals) {
  for (const char* type : {"real", "double precision"}) {
    expect_agreement(
        type, [&] { return digits(1, 20) + "." + digits(1, 20) + one_of({"", "e-50", "e30", "e-330", "e300"}); });
  }
}

TEST_P(ServerAgrees, OnDates) {
  expect_agreement("date", [&] { return date(); });
  expect_agreement("date", [&] { return date() + " BC"; });
}

TEST_P(ServerAgrees, OnTimestamps) {
  for (const char* type : {"timestamp", "timestamp(0)", "timestamp(3)"}) {
    expect_agreement(type, [&] { return timestamp(); });
  }
  expect_agreement("timestamptz(2)",
                   [&] { return timestamp() + one_of({"", "Z", "+05:30", "-0800", "+15", "-00:00:01", "+16"}); });
}

}  // namespace
}  // namespace upsert::test
