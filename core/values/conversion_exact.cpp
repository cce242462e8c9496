// Converts another database's values, which arrive unchanged or are refused.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/json_text.h"
#include "core/base/text.h"
#include "core/values/array_text.h"
#include "core/values/comparer.h"
#include "core/values/conversion.h"
#include "core/values/date_formats.h"

namespace upsert {
namespace {

bool holds_times(const ColumnType& type) { return type.holds_dates() || type.type == Type::Instant; }

/// Whether `text` starts with a year of at least four digits, then `-01-31`.
bool starts_with_iso_date(std::string_view text) {
  const std::size_t dash = text.find_first_not_of("0123456789");
  return dash >= 4 && dash < text.size() && text.size() >= dash + 6 && text[dash] == '-' && text[dash + 3] == '-';
}

/// A server would also take `(12)` for twelve seconds, and drop the date from a timestamp.
bool is_plain_clock_or_interval(std::string_view text) {
  const auto is_letter = [](char c) { return ascii_lower(c) != ascii_upper(c); };
  const auto is_part = [&](char c) {
    return is_digit(c) || is_letter(c) || std::string_view(":.+- ").find(c) != std::string_view::npos;
  };
  const bool has_unit = text.find(':') != std::string_view::npos || std::ranges::any_of(text, is_letter);
  const bool has_date =
      starts_with_iso_date(text) && !text.starts_with("2000-01-01 ");  // Rails puts that before a time.
  return has_unit && !has_date && trim(text) == text && std::ranges::all_of(text, is_part);
}

/// The most digits that follow a point in `text`, without their trailing zeros.
int longest_fraction(std::string_view text) {
  std::size_t longest = 0;
  for (std::size_t point = text.find('.'); point != std::string_view::npos; point = text.find('.', point + 1)) {
    const std::string_view digits = text.substr(point + 1, text.find_first_not_of("0123456789", point + 1) - point - 1);
    longest = std::max(longest, digits.find_last_not_of('0') + 1);
  }
  return static_cast<int>(longest);
}

/// The finest field that the intervals in `text` have a value in. A spelling other than the server's counts as seconds.
IntervalField last_field_of(std::string_view text) {
  using enum IntervalField;
  IntervalField last = Year;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find_first_of(" +-{},\""));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    IntervalField field = Second;
    if (word.starts_with("year") || word == "NULL" || std::ranges::all_of(word, is_digit)) field = Year;
    if (word.starts_with("mon")) field = Month;
    if (word.starts_with("day")) field = Day;
    if (word.ends_with(":00") && std::ranges::count(word, ':') == 2) field = word.ends_with(":00:00") ? Hour : Minute;
    if (word != "00:00:00") last = std::max(last, field);
  }
  return last;
}

}  // namespace

bool Converter::takes_unconverted(Value& value) {
  using enum Cell::Kind;
  if (cell_.kind == Quoted && spelling_.source->element && (type_.is_json || type_.stores.any_kind)) {
    shown_.clear();
    if (append_array_as_json(shown_, cell_.text, *spelling_.source->element)) {
      cell_.text = shown_.view();
    } else {
      cell_ = {Error, "the array's subscripts do not start at 1, which JSON cannot say"};
    }
  }
  if (!type_.stores.any_kind) {
    value = Value::blob(cell_.text);
    return cell_.kind == Quoted && type_.type == Type::Blob;
  }
  // Such a column holds whatever its twin does, so a copy keeps each value's own spelling.
  const bool is_twin = spelling_.source->is_declared_alike && !spelling_.stated_type && !changes_zone_ &&
                       spelling_.date_formats.value.empty() && spelling_.decimal_mark.value == DecimalMark::Unstated &&
                       spelling_.percent == Percent::Unstated;
  const bool takes_anything = is_twin || type_.type == Type::Blob || type_.type == Type::Untyped;
  if (cell_.kind == Binary) {
    value = Value::blob(cell_.text);
    return is_twin || type_.type != Type::Uuid;
  }
  if (!takes_anything || type_.type == Type::Text) return false;
  if (cell_.kind == Quoted) {
    value = Value::text(cell_.text);
    const bool keeps_text = !type_.prefers_numbers && (type_.type == Type::Untyped || type_.type == Type::Blob);
    return keeps_text || !number_by_affinity(cell_.text);
  }
  if (!cell_.is_number()) return false;
  const std::optional<Value> number =
      cell_.kind == Float ? Value::real(parse_double(cell_.text).value_or(NAN)) : number_spelt_exactly(cell_.text);
  value = number.value_or(Value());
  return number && (number->kind != Value::Kind::Real || !std::isnan(number->as_real()));
}

bool Converter::is_plain() const {
  const bool is_text = cell_.kind == Cell::Kind::Quoted;
  if (cell_.kind == Cell::Kind::Binary)
    return type_.type == Type::Blob || type_.type == Type::Text || type_.type == Type::Uuid;
  if (cell_.kind <= Cell::Kind::Null || cell_.kind == Cell::Kind::Error) return true;
  if (type_.is_clock_or_interval()) return is_plain_clock_or_interval(cell_.text);
  if (!is_text && !cell_.is_number()) return true;
  if (holds_times(type_)) return is_plain_time();
  if (!is_text) return true;
  if (type_.holds_numbers()) return is_plain_number();
  // With a currency sign, an amount is in the server's own spelling.
  if (type_.is_amount)
    return is_plain_number() || cell_.text.find_first_not_of("0123456789+-.,() eE") < cell_.text.size();
  if (type_.prefers_numbers)
    return type_.is_json ? is_json_number(cell_.text) : number_spelt_exactly(cell_.text).has_value();
  return true;
}

bool Converter::is_plain_number() const {
  std::string_view text = cell_.text;
  if (text == "NaN" || text == "Infinity" || text == "-Infinity") return true;
  const bool is_percent = spelling_.percent != Percent::Unstated && text.ends_with('%');
  if (is_percent) text.remove_suffix(1);
  Bytes digits;
  if (spelling_.decimal_mark.value != DecimalMark::Unstated) {
    if (respell_number(text, spelling_.decimal_mark.value, digits) != NumberSpelling::Clear) return false;
    text = digits.view();
  }
  // A code such as `1E3` is no way to write an integer or a decimal.
  if (type_.type != Type::Real && text.find_first_of(type_.type == Type::Integer ? ".eE" : "eE") < text.size())
    return false;
  return is_json_number(text);
}

bool Converter::is_plain_time() const {
  const auto reads_it = [this](const std::string& format) { return read_by_format(cell_.text, format).has_value(); };
  if (std::ranges::any_of(spelling_.date_formats.value, reads_it)) return true;
  if (cell_.is_number()) return type_.time_form.count != TimeForm::Count::None && is_count();
  return cell_.text == "infinity" || cell_.text == "-infinity" ||
         (starts_with_iso_date(cell_.text) && parse_clock_time(cell_.text));
}

bool Converter::refuse_spelling() {
  Hint hint = holds_times(type_) && cell_.kind != Cell::Kind::Binary ? hint_for_time() : Hint();
  if (hint.remedies.empty() && cell_.is_text() && std::ranges::none_of(cell_.text, is_digit) &&
      !parse_boolean(cell_.text))
    hint = offer(for_column("null", cell_.text), "if it stands for no value, give {}");
  hint += "convert it in a query of the source, or keep it in a text column";
  return refuse("not-plain"_code, fmt::format("is not the plain spelling of a value of type {}", column_.declared),
                std::move(hint));
}

bool Converter::is_unrounded(const Value& value) {
  if (!value.has_content()) return true;
  bool is_rounded = was_rounded_ && cell_.kind != Cell::Kind::Float;  // A double's last digits are noise.
  if (type_.type == Type::Real && value.kind == Value::Kind::Real && std::isfinite(value.as_real())) {
    const double real = value.as_real();
    if (cell_.kind == Cell::Kind::Float && parse_double(cell_.text) == real) return true;
    const std::optional<Decimal> given = read_number();
    is_rounded = given != Decimal::parse(rendered(presentable(type_, value)).bytes) &&
                 (real != std::trunc(real) || given != Decimal::parse(fmt::format("{:.0f}", real)));
  } else if (holds_times(type_) || type_.type == Type::TimeOfDay) {
    constexpr int kNanoDigits = 9;
    const int kept = type_.precision.value_or(holds_times(type_) && type_.spells_times() ? kNanoDigits : kMicroDigits);
    is_rounded = longest_fraction(cell_.text.substr(std::min(cell_.text.find(':'), cell_.text.size()))) > kept;
  } else if (type_.rounds_to && (!type_.is_amount || is_json_number(cell_.text))) {
    is_rounded = longest_fraction(cell_.text) > *type_.rounds_to ||
                 (type_.last_field != IntervalField::Second && last_field_of(cell_.text) > type_.last_field);
  }
  was_rounded_ |= is_rounded;
  return !is_rounded || spelling_.stated_type || refuse_rounding();
}

bool Converter::refuse_rounding() {
  std::string wider = column_.base_type;
  if (type_.type == Type::Real || type_.is_amount)
    wider = cell_.kind == Cell::Kind::Float ? "double precision" : "numeric";
  const bool has_wider = !type_.stores.any_kind && wider != column_.declared;
  Hint hint = has_wider ? fmt::format("to keep every digit, run {} {}", spelling_.source->widening, wider)
                        : "to keep every digit, use a text column";
  std::string_view own;
  if (type_.holds_numbers()) own = type_.type == Type::Real ? "real" : "decimal";
  if (holds_times(type_)) own = "timestamp";
  if (type_.type == Type::TimeOfDay || (type_.drops_offsets && !type_.element)) own = "time";
  if (!own.empty()) hint += offer(for_column("type", own), "to have it rounded, give {}");
  return refuse("would-round"_code, "would be rounded by " + column_.declared, std::move(hint));
}

}  // namespace upsert
