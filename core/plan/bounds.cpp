#include "core/plan/bounds.h"

#include <algorithm>

#include "core/plan/key.h"
#include "core/rows/cells.h"

namespace upsert {
namespace {

using enum Comparison;

bool is_ceiling(const Bound& bound) { return bound.comparison == Less || bound.comparison == LessOrEqual; }
bool is_floor(const Bound& bound) { return bound.comparison == Greater || bound.comparison == GreaterOrEqual; }

/// Values of one family can be put in order. All numbers are one family.
Value::Kind family_of(const Value& value) {
  return value.kind == Value::Kind::Real || value.kind == Value::Kind::Decimal ? Value::Kind::Integer : value.kind;
}

}  // namespace

bool BoundsTest::holds(const Column& column, const Bounds& bounds, const Value& value) {
  bool lists_values = false;
  bool is_listed = false;
  for (const Bound& bound : bounds) {
    if (bound.comparison == Equal) {
      lists_values = true;
      is_listed = is_listed || holds(column, bound, value);
    } else if (!holds(column, bound, value)) {
      return false;
    }
  }
  return is_listed || !lists_values;
}

bool BoundsTest::holds(const Column& column, const Bound& bound, const Value& value) {
  const Value limit = decode_cell(bound.cell);
  if (!orders(bound.comparison)) return are_equal(column, value, limit) == (bound.comparison == Equal);
  if (!have_an_order(column.type, value, limit)) return false;
  const std::weak_ordering order = comparer_.compare(column.type, value, limit);
  if (std::is_eq(order)) return bound.comparison == LessOrEqual || bound.comparison == GreaterOrEqual;
  return std::is_lt(order) == is_ceiling(bound);
}

bool BoundsTest::are_equal(const Column& column, const Value& one, const Value& other) {
  if (!one.has_content() || !other.has_content()) return one.has_content() == other.has_content();
  if (column.equality == Equality::Exact) return comparer_.same(column.type, one, other);
  return key_part(comparer_, column, one) == key_part(comparer_, column, other);
}

bool BoundsTest::have_an_order(const ColumnType& type, const Value& one, const Value& other) {
  if (!one.has_content()) return false;
  if (type.spells_times() && type.holds_dates()) {
    return (one.has_bytes() && ValueComparer::is_known_canonical(type, one)) ||
           comparer_.micros_of(type, one).has_value();
  }
  const Value::Kind family = family_of(comparer_.canonical(type, one));
  return family == family_of(comparer_.canonical(type, other));
}

bool BoundsTest::exclude_each_other(const Column& column, const Bounds& left, const Bounds& right) {
  return shuts_out(column, left, right) || shuts_out(column, right, left);
}

/// Whether `one` lists its values and `other` admits none of them, or `one` ends before `other` begins.
bool BoundsTest::shuts_out(const Column& column, const Bounds& one, const Bounds& other) {
  const auto is_admitted = [&](const Bound& listed) {
    return listed.comparison == Equal && holds(column, other, decode_cell(listed.cell));
  };
  if (std::ranges::count(one, Equal, &Bound::comparison) > 0) return std::ranges::none_of(one, is_admitted);
  return std::ranges::any_of(one, [&](const Bound& end) {
    return is_ceiling(end) && std::ranges::any_of(other, [&](const Bound& start) {
             return is_floor(start) &&
                    !(holds(column, end, decode_cell(start.cell)) && holds(column, start, decode_cell(end.cell))) &&
                    std::is_lteq(comparer_.compare(column.type, decode_cell(end.cell), decode_cell(start.cell)));
           });
  });
}

std::string describe_bounds(const std::string& column, const Bounds& bounds) {
  std::string text;
  Comparison last = NotEqual;
  for (const Bound& bound : bounds) {
    if (!text.empty()) text += last == Equal && bound.comparison == Equal ? " or " : " and ";
    text += Condition{column, bound.comparison, to_text(decode_cell(bound.cell))}.text();
    last = bound.comparison;
  }
  return text;
}

}  // namespace upsert
