#include "formats/reading/sniffer.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "core/base/text.h"

namespace upsert {
namespace {

constexpr std::array<std::string_view, 10> kTotalWords{"total",  "totals", "grand total", "sum",    "summe",
                                                       "gesamt", "totale", "totaal",      "totalt", "suma"};

/// A test of the first three letters, which spares nearly every cell the comparison with each word.
[[gnu::always_inline]] inline bool may_be_total_word(std::string_view text) {
  if (text.size() < 3) return false;
  const auto lower = [&](std::size_t place) { return static_cast<unsigned char>(text[place] | ' '); };
  const auto packed = [](unsigned char first, unsigned char second, unsigned char third) {
    return first << 16U | second << 8U | third;
  };
  const auto start = packed(lower(0), lower(1), lower(2));
  return start == packed('t', 'o', 't') || start == packed('s', 'u', 'm') || start == packed('g', 'r', 'a') ||
         start == packed('g', 'e', 's') || text.front() == ' ';
}

bool is_total_word(std::string_view text) {
  std::string_view word = trim(text);
  if (word.ends_with(':')) word.remove_suffix(1);
  return std::ranges::any_of(kTotalWords, [&](std::string_view each) {
    return each.size() == word.size() && equal_ignoring_ascii_case(word, each);
  });
}

}  // namespace

bool has_total_word(const Record& record) {
  return std::ranges::any_of(record.cells,
                             [](const Cell& cell) { return may_be_total_word(cell.text) && is_total_word(cell.text); });
}

const Problem& totals_problem() {
  static const Problem problem{
      "totals-row"_code,
      "the last row looks like a total of the others",
      {offer({"skip-footer", "1"}, "give {} to leave it out"), offer({"skip-footer", "0"}, "give {} to load it")}};
  return problem;
}

void Sniffer::add(const Record& record, std::span<const FieldRoute> routes) {
  ends_like_total_ = ++records_ > 2 && has_total_word(record);
  totals_line_ = 0;
  if (record.defect != nullptr) return;
  for (const auto& [field, column] : routes) {
    ColumnClues& clues = columns[column];
    clues.add(record.cells[field]);
    if (ends_like_total_ && clues.numbers().end_with_sum) totals_line_ = record.line;
  }
}

void Sniffer::settle(Reading& reading, const ColumnOracle& oracle) const {
  // If the table stores such text as it is, the file is likely its dump, and converting the text would change it.
  const auto is_dump_of = [&](const Column& column) {
    return column.type.holds_any_text() && oracle(column, ColumnQuestion::HoldsLocalSpellings);
  };
  bool shows_point = false;
  bool shows_comma = false;
  bool has_dumped_numbers = false;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    auto& [column, spelling] = reading.columns.at(i);
    if (columns[i].holds_numbers()) {
      shows_point |= columns[i].numbers().show_point;
      shows_comma |= columns[i].numbers().show_comma;
      has_dumped_numbers = has_dumped_numbers || is_dump_of(column);
    }
    if (!spelling.date_formats.is_open()) continue;
    spelling.date_formats.origin = Origin::Found;
    const std::string format = columns[i].holds_dates() ? columns[i].shown_date_format().value_or("") : "";
    if (std::ranges::count(kSlashedDateFormats, format) > 0 && !is_dump_of(column))
      spelling.date_formats.value = {format};
  }
  DecimalMark mark = shows_comma ? DecimalMark::Comma : DecimalMark::Point;
  if (shows_point == shows_comma || has_dumped_numbers) mark = DecimalMark::Unstated;
  for (ColumnReading& each : reading.columns) {
    if (each.spelling.decimal_mark.is_open()) each.spelling.decimal_mark = {mark, Origin::Found};
  }
  if (reading.totals_line.is_open()) reading.totals_line = {totals_line_, Origin::Found};
}

}  // namespace upsert
