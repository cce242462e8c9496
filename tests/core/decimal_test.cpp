#include "core/values/decimal.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

namespace upsert {
namespace {

std::string rounded(const std::string& text, std::int64_t scale) {
  Bytes out;
  Decimal::parse(text).value().append_rounded(out, scale);
  return std::string(out.view());
}

/// The model of a decimal is a count of millionths.
std::string spell_millionths(std::int64_t millionths) {
  return fmt::format("{}{}.{:06}", millionths < 0 ? "-" : "", std::abs(millionths / 1'000'000),
                     std::abs(millionths % 1'000'000));
}

std::int64_t power_of_ten(std::uint64_t exponent) { return exponent == 0 ? 1 : 10 * power_of_ten(exponent - 1); }

std::int64_t random_millionths(std::mt19937& random) {
  const std::int64_t digits = std::uniform_int_distribution(-1100, 1100)(random);
  return digits * power_of_ten(random() % 8);
}

TEST(Decimal, IsOnlyASignDigitsAPointAndAnExponent) {
  for (const char* text :
       {"", "-", ".", "e5", "1e", "1e+", "1.2.3", "--1", " 1", "1 ", "1,5", "nan", "1e99999999999"}) {
    EXPECT_FALSE(Decimal::parse(text)) << text;
  }
  for (const char* text : {"5.", "+5", ".5E1", "0050e-1"}) EXPECT_EQ(Decimal::parse(text)->to_integer(), 5) << text;
}

TEST(Decimal, MeasuresItsDigits) {
  const Decimal number = Decimal::parse("-001.20500e1").value();
  EXPECT_EQ(number.magnitude(), 2);
  EXPECT_EQ(number.written_scale(), 4);
  EXPECT_EQ(number.needed_scale(), 2);
  EXPECT_EQ(number.significant_digits(), 4);
  EXPECT_EQ(Decimal::parse("0.05")->magnitude(), -1);
  EXPECT_FALSE(Decimal::parse("-0.0")->is_negative());
}

TEST(Decimal, RoundsToPlainDigits) {
  EXPECT_EQ(rounded("999.995", 2), "1000.00");
  EXPECT_EQ(rounded("-0.5", 0), "-1");
  EXPECT_EQ(rounded("-0.04", 1), "0.0");
  EXPECT_EQ(rounded("50", -2), "100");
  EXPECT_EQ(rounded("-49", -2), "0");
  EXPECT_EQ(rounded("1e30", 1), "1" + std::string(30, '0') + ".0");
}

TEST(Decimal, AgreesWithIntegerArithmetic) {
  std::mt19937 random(1);
  for (int i = 0; i < 5000; ++i) {
    const std::int64_t left = random_millionths(random);
    const std::int64_t right = random_millionths(random);
    const std::string left_text = spell_millionths(left);
    const std::string right_text = fmt::format("{}e-6", right);
    ASSERT_TRUE((*Decimal::parse(left_text) <=> *Decimal::parse(right_text)) == (left <=> right))
        << left << ' ' << right;
    ASSERT_EQ(Decimal::parse(left_text)->to_integer(),
              left % 1'000'000 == 0 ? std::optional(left / 1'000'000) : std::nullopt);

    const std::uint64_t dropped = random() % 10;
    const std::int64_t unit = power_of_ten(dropped);
    const std::int64_t nearest = (left + (left < 0 ? -unit : unit) / 2) / unit * unit;
    ASSERT_EQ(rounded(rounded(left_text, 6 - static_cast<std::int64_t>(dropped)), 6), spell_millionths(nearest))
        << left;
  }
}

}  // namespace
}  // namespace upsert
