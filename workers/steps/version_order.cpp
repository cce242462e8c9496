#include "workers/steps/version_order.h"

#include <algorithm>
#include <charconv>

#include "core/plan/key.h"
#include "core/values/decimal.h"
#include "core/values/time_spelling.h"

namespace upsert {
namespace {

/// A place in a log is two hexadecimal numbers, as in `16/B374D848`. Other values rank as they are.
Value ranked(const ColumnType& type, const Value& value) {
  if (!type.is_log_position || !value.has_bytes()) return value;
  const char* end = value.bytes.data() + value.bytes.size();
  std::uint32_t high = 0;
  std::uint32_t low = 0;
  const char* slash = std::from_chars(value.bytes.data(), end, high, 16).ptr;
  if (slash != end) std::from_chars(slash + 1, end, low, 16);
  return Value::integer(static_cast<std::int64_t>((std::uint64_t{high} << 32U | low) ^ std::uint64_t{1} << 63U));
}

bool bytes_tell_order(std::string_view left, std::string_view right) {
  if (left.size() != right.size()) return false;
  const std::optional<ClockTime> one = parse_clock_time(left);
  const std::optional<ClockTime> other = one ? parse_clock_time(right) : std::nullopt;
  return !other || one->offset == other->offset;
}

/// One column may hold integers, doubles and decimals, so all are ranked by their sign, their size and their digits.
void append_number_rank(Bytes& out, const std::string& text) {
  enum Class : char { MinusInfinity, Negative, Zero, Positive, Infinity, NotANumber };
  out.push_back(static_cast<char>(Value::Kind::Integer));
  const std::optional<Decimal> number = Decimal::parse(text);
  if (!number) {
    const Class infinity = text.starts_with('-') ? MinusInfinity : Infinity;
    out.push_back(text == "NaN" ? NotANumber : infinity);
    return;
  }
  const Class sign = number->is_negative() ? Negative : Positive;
  out.push_back(number->is_zero() ? Zero : sign);
  const std::size_t start = out.size();
  append_sort_key(out, Value::integer(number->magnitude()));
  for (std::int64_t i = 1; i <= number->significant_digits(); ++i) {
    out.push_back(static_cast<char>('0' + number->digit(number->magnitude() - i)));
  }
  out.push_back(0);
  if (sign == Positive) return;
  for (char& byte : std::span(out.data() + start, out.size() - start)) byte = static_cast<char>(~byte);
}

}  // namespace

std::partial_ordering VersionOrder::compare(std::span<const Value> left, std::span<const Value> right) {
  for (const std::size_t i : plan_->newer) {
    const PlanColumn& column = plan_->columns[i];
    const ColumnType& type = column.type();
    const std::weak_ordering order = comparer_.compare(type, ranked(type, left[i]), ranked(type, right[i]));
    if (std::is_eq(order)) continue;
    const bool is_plain_text = (type.type == Type::Text || type.type == Type::Untyped) && !column.has_stated_type &&
                               left[i].kind == Value::Kind::Text && right[i].kind == Value::Kind::Text;
    if (!is_plain_text || bytes_tell_order(left[i].bytes, right[i].bytes)) return order;
    unclear_column_ = i;
    return std::partial_ordering::unordered;
  }
  return std::partial_ordering::equivalent;
}

void VersionOrder::append_rank(Bytes& out, std::size_t column, const Value& value) {
  using enum Value::Kind;
  const ColumnType& type = plan_->columns[column].type();
  const Value rank = value.has_content() ? comparer_.canonical(type, ranked(type, value)) : Value::null();
  const bool mixes_numbers = type.type == Type::Decimal || type.type == Type::Real || type.type == Type::Untyped;
  if (mixes_numbers && (rank.kind == Integer || rank.kind == Real || rank.kind == Decimal)) {
    append_number_rank(out, to_text(rank));
  } else {
    append_sort_key(out, rank);
  }
}

void VersionOrder::keep_newer(std::string_view cells, std::string& newest) {
  if (cells.empty()) return;
  decode_cells(cells, left_);
  decode_cells(newest, right_);
  if (newest.empty() || std::is_gt(compare(left_, right_))) newest = cells;
}

}  // namespace upsert
