// A table that is written in any mix of the spellings that people use loads as its clean file does, or is refused.
#include <random>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

/// One seed's table, and one way of writing it.
class WildFile {
 public:
  explicit WildFile(unsigned seed) : chance_(seed) {
    const std::string head = pick({"", "", "Monthly sales\n\n", "k" + delimiter_ + "17\n\n"});
    text_ = head + fmt::format("k{0}{1}{0}day\n", delimiter_, pick({"net_amount", "Net Amount", "netAmount"}));
    for (unsigned k = 1, rows = 1 + below(6); k <= rows; ++k) add_row(k);
  }

  const std::string& text() const { return text_; }
  /// As `k|thousandths|day`.
  const Rows& rows() const { return rows_; }

 private:
  unsigned below(unsigned limit) { return static_cast<unsigned>(chance_() % limit); }
  std::string pick(const Texts& choices) { return choices[below(static_cast<unsigned>(choices.size()))]; }

  void add_row(unsigned k) {
    const unsigned whole = below(2) == 0 ? below(1000) : below(3'000'000);
    const std::string fraction = pick({"", "", "5", "25", "125"});
    const bool is_negative = whole > 0 && below(3) == 0;
    const unsigned month = 1 + below(12);
    const unsigned day = 1 + below(below(2) == 0 ? 12 : 28);
    text_ += fmt::format("{1}{0}\"{2}\"{0}{3}\n", delimiter_, k, spell_amount(whole, fraction, is_negative),
                         fmt::format(fmt::runtime(date_pattern_), month, day));
    const std::int64_t thousandths = std::int64_t{whole} * 1000 + std::stoi((fraction + "000").substr(0, 3));
    rows_.push_back(fmt::format("{}|{}|2031-{:02}-{:02}", k, is_negative ? -thousandths : thousandths, month, day));
  }

  std::string spell_amount(unsigned whole, const std::string& fraction, bool is_negative) const {
    std::string digits = std::to_string(whole);
    for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, thousands_);
    if (!fraction.empty()) digits += (has_comma_ ? ',' : '.') + fraction;
    const std::string amount = fmt::format(fmt::runtime(currency_pattern_), digits);
    return is_negative ? fmt::format(fmt::runtime(negative_pattern_), amount) : amount;
  }

  std::mt19937 chance_;
  bool has_comma_ = below(2) == 0;
  // Only where semicolons divide the cells can a point be suspected of grouping thousands.
  std::string delimiter_ = has_comma_ ? ";" : pick({",", ";", "\t", "|"});
  std::string thousands_ = pick({"", "'", " ", has_comma_ ? "." : ","});
  std::string currency_pattern_ = pick({"{}", "{}", "${}", "{} €"});
  std::string negative_pattern_ = pick({"-{}", "({})", "{}-", "'-{}"});
  std::string date_pattern_ = pick({"2031-{0:02}-{1:02}", "{1}/{0}/2031", "{0:02}/{1:02}/2031", "{1}.{0}.2031"});
  std::string text_;
  Rows rows_;
};

using WildFiles = LoadTest;
ON_BOTH_ENGINES(WildFiles);

TEST_P(WildFiles, LoadAsTheCleanFileDoesOrAreRefused) {
  constexpr unsigned kSeeds = 60;
  db.execute("create table t(k int primary key, net_amount numeric(12,3), day date)");
  unsigned loaded = 0;
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    const WildFile wild(seed);
    SCOPED_TRACE(wild.text());
    db.execute("delete from t");
    const Outcome outcome = load(wild.text());
    ASSERT_THAT(outcome.exit, testing::AnyOf(0, 3));
    expect_rows("select k, cast(round(net_amount * 1000) as bigint), day from t",
                outcome.exit == 0 ? wild.rows() : Rows{});
    loaded += outcome.exit == 0 ? 1 : 0;
  }
  EXPECT_GT(loaded, kSeeds / 2);
}

}  // namespace
}  // namespace upsert::test
