#include "loader/options/option.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "core/base/problem.h"
#include "core/base/text.h"

namespace upsert {
namespace {

std::optional<double> read_amount(std::string_view text) {
  const std::optional<double> amount = parse_double(text);
  return amount && std::isfinite(*amount) && *amount >= 0 ? amount : std::nullopt;
}

}  // namespace

void Option::apply(const std::string& text) const {
  try {
    set(text);
  } catch (const Failure& failure) {
    throw setup_error("bad-option"_code, fmt::format("{} {}: {}", option_named(name), in_quotes(text), failure.what()),
                      failure.problem().hint);
  }
}

void throw_expected(std::string_view what) { throw setup_error("bad-option"_code, fmt::format("expected {}", what)); }

std::uint64_t read_count(const std::string& text, std::uint64_t least, std::uint64_t most) {
  const bool all_digits = !text.empty() && text.size() < 19 && std::ranges::all_of(text, is_digit);
  const std::uint64_t count = all_digits ? std::stoull(text) : 0;
  if (all_digits && count >= least && count <= most) return count;
  throw_expected(most == UINT64_MAX ? fmt::format("a whole number of {} or more", least)
                                    : fmt::format("a whole number from {} to {}", least, most));
}

double read_seconds(const std::string& text) {
  constexpr double kLongEnough = 2'000'000;
  const auto seconds = read_amount(text);
  if (!seconds) throw_expected("a number of seconds");
  return std::min(*seconds, kLongEnough);
}

Duration read_duration(const std::string& text) {
  constexpr std::array kSeconds{1.0, 60.0, 3600.0, 86400.0};
  const std::size_t unit = text.empty() ? std::string::npos : std::string_view("smhd").find(text.back());
  const auto amount = read_amount(std::string_view(text).substr(0, text.size() - 1));
  if (!amount || unit == std::string::npos) throw_expected("a number and one of s, m, h and d, such as 26h");
  return {*amount * kSeconds.at(unit), text};
}

std::uint64_t read_size(const std::string& text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto amount = read_amount(std::string_view(text).substr(0, digits));
  const std::string unit = ascii_lower(text.substr(digits));
  const std::size_t power = unit.empty() ? 0 : std::string_view("bkmgt").find(unit.front());
  const std::string ending = unit.empty() ? "" : unit.substr(1);
  const bool known =
      power != std::string_view::npos && (ending.empty() || ending == "b" || ending == "i" || ending == "ib");
  const double bytes = amount && known ? std::ldexp(*amount, 10 * static_cast<int>(power)) : 0;
  if (bytes < 1 || bytes > 0x1p60) throw_expected("a size such as 512M or 4G");
  return static_cast<std::uint64_t>(bytes);
}

Limit read_limit(const std::string& text) {
  const bool is_percent = text.ends_with('%');
  const auto amount = read_amount(std::string_view(text).substr(0, text.size() - (is_percent ? 1 : 0)));
  if (!amount || (!is_percent && *amount != std::floor(*amount))) {
    throw_expected("a number of rows, or a share such as 5%");
  }
  return {*amount, is_percent, text};
}

Assignment read_assignment(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0) throw_expected("a name, then =, then a value");
  return {text.substr(0, equals), text.substr(equals + 1)};
}

Condition read_condition(const std::string& text) {
  const std::optional<Condition> condition = parse_condition(text);
  if (!condition) throw_expected("a column, then one of = != < <= > >=, then a value");
  if (orders(condition->comparison) && trim(condition->value).empty()) throw_expected("a value to compare with");
  // `a==1` and `a<>1` are slips, which would otherwise choose the wrong rows.
  if (condition->value.starts_with('=') ||
      (condition->comparison == Comparison::Less && condition->value.starts_with('>'))) {
    throw_expected("one of = != < <= > >= between the column and the value");
  }
  return *condition;
}

void read_list(const std::string& text, std::vector<std::string>& list) {
  if (text.size() > 1 && text.front() == '"' && text.back() == '"') {
    list.push_back(text.substr(1, text.size() - 2));
    return;
  }
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    list.emplace_back(trim(std::string_view(text).substr(start, end - start)));
    start = end + 1;
  }
}

}  // namespace upsert
