#include "workers/steps/lossy_dumps.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "core/values/comparer.h"
#include "core/values/decimal.h"

#include <boost/algorithm/string/replace.hpp>

namespace upsert {

bool is_dump_of(const PlanColumn& column, const FileTraits& traits, const Value& given, const Value& stored) {
  if (!column.constant.empty()) return false;
  if (stored == Value::text("")) return given.is_null() && !traits.tells_null_from_empty;
  if (stored.kind == Value::Kind::Text && given.kind == Value::Kind::Text) {
    return traits.may_drop_carriage_returns && stored.bytes.size() > given.bytes.size() &&
           boost::replace_all_copy(std::string(stored.bytes), "\r\n", "\n") == given.bytes;
  }
  return column.type().stores.any_kind && traits.may_round_reals && is_rounding_of(given, stored);
}

bool is_resaving_of(const Value& saved, const Value& opened) {
  constexpr std::int64_t kKeptDigits = 15;
  if (!saved.has_content() || !opened.has_content()) return false;
  const std::string saved_text = to_text(saved);
  const std::string opened_text = to_text(opened);
  const std::optional<Decimal> after = Decimal::parse(saved_text);
  const std::optional<Decimal> before = Decimal::parse(opened_text);
  if (!after || !before || after->significant_digits() > kKeptDigits) return false;

  // With an exponent, it may save only the digits that it shows.
  const bool has_exponent = saved_text.find("E+") != std::string::npos;
  if (*after == *before) {
    Bytes plain;
    after->append_rounded(plain, after->needed_scale());
    return has_exponent || saved_text == plain.view();
  }
  const std::int64_t kept = has_exponent ? after->significant_digits() : kKeptDigits;
  if (before->significant_digits() <= kept) return false;
  // One spreadsheet rounds the other digits, and another cuts them off.
  const double last_digit = std::pow(10.0, static_cast<double>(before->magnitude() - kept));
  return std::abs(parse_double(saved_text).value_or(0) - parse_double(opened_text).value_or(0)) < 1.25 * last_digit;
}

DumpedKeys DumpedKeys::with_rounded_doubles(const ScanSpec& rows) {
  DumpedKeys keys;
  for (const Column& column : std::span(rows.columns).first(rows.key_size)) {
    keys.losses_.push_back({holds_doubles(column.type), column.type.type == Type::Real});
  }
  return keys;
}

DumpedKeys DumpedKeys::of_whole_rows(const ScanSpec& rows, const FileTraits& traits) {
  DumpedKeys keys = with_rounded_doubles(rows);
  for (std::size_t i = 0; i < rows.key_size; ++i) {
    keys.losses_[i].digits &= traits.may_round_reals && rows.columns[i].type.stores.any_kind;
    keys.losses_[i].empty_text = !traits.tells_null_from_empty && !rows.columns[i].not_null;
  }
  return keys;
}

bool DumpedKeys::may_differ() const {
  return std::ranges::any_of(losses_, [](const Losses& each) { return each.digits || each.empty_text; });
}

// SQLite may round a double the wrong way if it is next to a tie. So the doubles are tried once as they are, and then
// nudged up and down.
std::span<const std::string> DumpedKeys::forms_of(const Row& stored) {
  decode_cells(stored.key, values_);
  forms_.clear();
  for (const double nudge : {0.0, HUGE_VAL, -HUGE_VAL}) {
    key_.clear();
    std::size_t rounded_cells = 0;
    for (std::size_t i = 0; i < values_.size(); ++i) {
      Value value = values_[i];
      const bool is_double =
          value.kind == Value::Kind::Real || (value.kind == Value::Kind::Integer && losses_[i].long_whole_numbers);
      if (is_double && losses_[i].digits) {
        const double real = value.as_double();
        const Value rounded = to_15_digits(nudge == 0 ? real : std::nextafter(real, nudge));
        if (rounded != value && is_rounding_of(rounded, Value::real(real))) {
          value = rounded;
          ++rounded_cells;
        }
      }
      append_cell(key_, losses_[i].empty_text && value == Value::text("") ? Value::null() : value);
    }
    if (key_.view() == stored.key) break;
    forms_.emplace_back(key_.view());
    rounded_cells_ = rounded_cells;
  }
  return forms_;
}

}  // namespace upsert
