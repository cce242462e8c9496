#include "loader/options/option.h"

#include <gmock/gmock.h>

#include "core/base/problem.h"

namespace upsert {
namespace {

using testing::FieldsAre;

void expect_refusals(const std::function<void(const std::string&)>& read, std::initializer_list<const char*> texts) {
  for (const char* text : texts) EXPECT_THROW(read(text), Failure) << text;
}

TEST(OptionValue, IsACount) {
  EXPECT_EQ(read_count("08", 1, 8), 8);
  expect_refusals([](const std::string& text) { read_count(text, 1, 8); },
                  {"", "0", "9", "-1", "1.0", " 1", "99999999999999999999"});
}

TEST(OptionValue, IsSeconds) {
  EXPECT_EQ(read_seconds("0.5"), 0.5);
  EXPECT_LT(read_seconds("1e30") * 1000, INT32_MAX);
  expect_refusals(read_seconds, {"", "-1", "5s", "inf", "nan"});
}

TEST(OptionValue, IsASize) {
  EXPECT_EQ(read_size("100"), 100);
  EXPECT_EQ(read_size("1.5k"), 1536);
  EXPECT_EQ(read_size("512MB"), 512U << 20U);
  EXPECT_EQ(read_size("4GiB"), 4ULL << 30U);
  expect_refusals(read_size, {"", "0", "M", "-1M", "1X", "1Mx", "1.2.3M", "9999999T"});
}

TEST(OptionValue, IsALimit) {
  EXPECT_FALSE(read_limit("3").is_exceeded_by(3, 0));
  EXPECT_TRUE(read_limit("3").is_exceeded_by(4, 1000));
  EXPECT_FALSE(read_limit("2.5%").is_exceeded_by(5, 200));
  EXPECT_TRUE(read_limit("2.5%").is_exceeded_by(6, 200));
  expect_refusals(read_limit, {"", "%", "2.5", "-1", "5%%"});
}

TEST(OptionValue, IsAnAssignmentOrAList) {
  EXPECT_THAT(read_assignment("a=b=c"), FieldsAre("a", "b=c"));
  EXPECT_THAT(read_assignment("a="), FieldsAre("a", ""));
  expect_refusals(read_assignment, {"a", "=b"});
  std::vector<std::string> list{"a"};
  read_list("b, c d", list);
  EXPECT_THAT(list, testing::ElementsAre("a", "b", "c d"));
}

TEST(OptionValue, IsNamedWithItsOptionWhenRefused) {
  const Option option{.name = "side",
                      .set = [](const std::string& text) { read_choice<int>(text, {{"left", 0}, {"right", 1}}); }};
  option.apply("left");
  EXPECT_THAT([&] { option.apply("up"); },
              testing::ThrowsMessage<Failure>("`side` \"up\": expected one of left, right"_msg));
}

}  // namespace
}  // namespace upsert
