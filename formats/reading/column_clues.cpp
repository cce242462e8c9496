#include "formats/reading/column_clues.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/text.h"
#include "core/values/plain_number.h"

namespace upsert {
namespace {

constexpr std::array<std::string_view, 12> kNullWords{"NA",   "N/A", "n/a", "#N/A", "NULL", "null",
                                                      "None", "\\N", "-",   "--",   "NaN",  "nan"};

char separator_of(std::size_t format) { return kUsualDateFormats.at(format)[2]; }

}  // namespace

ColumnClues::ColumnClues(const std::optional<ColumnType>& type, const Spelling& spelling)
    : nulls_(spelling.nulls),
      points_may_group_(spelling.points_may_group),
      has_type_(type.has_value()),
      may_hold_numbers_(!type || type->holds_numbers() || type->is_amount),
      may_hold_dates_(!type || type->holds_dates() || type->type == Type::Instant) {}

void ColumnClues::add(const Cell& cell) {
  numbers_.end_with_sum = false;
  const std::string_view text = trim(cell.text);
  if (text.empty() || std::ranges::count(nulls_, text) > 0) return;
  if (cell.is_text() && text.size() <= 4 && !is_digit(text.back()) && std::ranges::count(kNullWords, text) > 0) {
    if (!null_words_.contains(text)) null_words_.emplace(text);
    return;
  }
  has_text_ |= cell.is_text();
  if (may_hold_numbers_) add_number(text, cell.is_text());
  if (may_hold_dates_ && cell.is_text()) add_date(text);
}

void ColumnClues::add_number(std::string_view text, bool is_text) {
  // Three digits after a point could be a group of thousands.
  if (const PlainNumber plain = PlainNumber::read(text); plain.whole_digits > 0 && plain.scale != 3) {
    numbers_.show_point |= is_text && plain.scale > 0;
    add_to_sum(sum_by_point_, plain.real());
    if (plain.scale == 0 || !is_text) add_to_sum(sum_by_comma_, plain.real());
    return;
  }
  if (!is_text) {
    for (double* sum : {&sum_by_point_, &sum_by_comma_}) add_to_sum(*sum, parse_double(text).value_or(0));
    return;
  }
  const std::optional<BareNumber> bare = without_number_signs(text);
  const std::string_view digits = bare ? bare->digits : text;
  const auto fits = [&](DecimalMark mark, double& sum) {
    if (respell_number(digits, mark, scratch_) != NumberSpelling::Clear) return false;
    add_to_sum(sum, parse_double(scratch_.view()).value_or(0) * (bare && bare->is_negative ? -1 : 1));
    return true;
  };
  const bool fits_point = fits(DecimalMark::Point, sum_by_point_);
  const bool fits_comma = fits(DecimalMark::Comma, sum_by_comma_);
  may_hold_numbers_ = has_type_ || fits_point || fits_comma;
  numbers_.show_point |= fits_point && !fits_comma;
  numbers_.show_comma |= fits_comma && !fits_point;
  numbers_.need_mark |=
      fits_comma && (!fits_point || digits.find_first_of(points_may_group_ ? ",." : ",") < digits.size());
  numbers_.have_signs |= bare.has_value();
  if (bare && bare->is_percent && numbers_.percentage.empty()) numbers_.percentage = text;
}

void ColumnClues::add_to_sum(double& sum, double number) {
  numbers_.end_with_sum |= number != 0 && std::abs(number - sum) <= 0.005 + 1e-9 * std::abs(number);
  sum += number;
}

void ColumnClues::add_date(std::string_view text) {
  if (is_iso_date(text) || is_iso_timestamp(text)) return;
  const std::size_t separator = text.find_first_not_of("0123456789");
  const bool has_separator = separator != std::string_view::npos;  // Eight digits are far more often a number.
  Formats readers;
  for (std::size_t i = 0; has_separator && i < readers.size(); ++i) {
    if (separator_of(i) == text[separator]) readers[i] = read_by_format(text, kUsualDateFormats.at(i)).has_value();
  }
  if (readers.none() || !needs_format_) {
    const bool is_clear = has_separator && parse_clock_time(text);
    if (is_clear && readers.none()) return;
    needs_format_ |= !is_clear;
  }
  fitting_ &= readers;
  if (readers.count() == 1) shown_ |= readers;
  may_hold_dates_ = has_type_ || fitting_.any();
}

std::optional<std::string> ColumnClues::shown_date_format() const {
  std::optional<std::size_t> shown;
  for (std::size_t i = 0; needs_format_ && i < shown_.size(); ++i) {
    // With a year of two digits, any of the three numbers could be the year.
    if (!shown_[i] || !kUsualDateFormats.at(i).ends_with('Y')) continue;
    if (shown && separator_of(*shown) == separator_of(i)) return std::nullopt;
    if (!shown) shown = i;
  }
  return shown ? std::optional<std::string>(kUsualDateFormats.at(*shown)) : std::nullopt;
}

std::vector<std::string> ColumnClues::fitting_date_formats() const {
  std::vector<std::string> formats;
  for (std::size_t i = 0; needs_format_ && i < fitting_.size(); ++i) {
    if (fitting_[i]) formats.emplace_back(kUsualDateFormats.at(i));
  }
  return formats;
}

}  // namespace upsert
