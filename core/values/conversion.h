// Turning a file's cell into the value that a column would store. Every format passes through here.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/problem.h"
#include "core/values/cell.h"
#include "core/values/decimal.h"
#include "core/values/number_spelling.h"
#include "core/values/table.h"
#include "core/values/time_spelling.h"
#include "core/values/value.h"

namespace upsert {

/// What `41.5%` is to be stored as.
enum class Percent : std::uint8_t { Unstated, Fraction, Points };

/// How a file writes its values.
struct Spelling {
  std::vector<std::string> nulls;
  bool keep_spaces = false;
  DecimalMark decimal_mark = DecimalMark::Unstated;
  std::vector<std::string> date_formats;
  std::string timezone = "UTC";
  Percent percent = Percent::Unstated;
  std::optional<int> first_year;       ///< Of the century in which years of two digits lie.
  bool points_may_group = false;       ///< `2.155` may well be a whole number, as it is in many files with semicolons.
  bool refuses_rounded_ids = false;    ///< See `is_rounded_id`.
  bool is_stated_text = false;         ///< The user has said that the column is text, so `\N` is text too.
  bool counts_days_from_1904 = false;  ///< The file is a workbook that uses that date system.
  bool is_inferred = false;     ///< The decimal mark or the date formats come from the file, and not from the user.
  std::string stored_timezone;  ///< The zone of columns that keep none. Empty if it is the file's `timezone`.
};

/// A question that only a search of a column's stored values can answer. The search is slow, so a question is asked
/// only when a cell's conversion depends on it.
enum class ColumnQuestion : std::uint8_t {
  HoldsOnlyDates,
  TakesBytes,
  HoldsLocalSpellings,  ///< Whether it holds text such as `12,5` or `25/03/2024`, which no load would have written.
};
using ColumnOracle = std::function<bool(const Column& column, ColumnQuestion question)>;

/// What a converter has learnt from the cells so far, which bears on how it converts the later ones.
struct Habits {
  ColumnType type;
  std::optional<bool> takes_bytes;
  std::string currency;

  bool operator==(const Habits&) const = default;
};

/// Converts the cells of one column. It allocates nothing for a good cell.
class Converter {
 public:
  /// With no `oracle`, the answer to every question is no.
  Converter(const Column& column, Spelling spelling, ColumnOracle oracle = {});

  /// Converts `cell` into `value`, or returns false and sets `problem()`. The value is valid until the next call, and
  /// only while the cell's text is. A value of Type::Other is left as text for the server.
  bool convert(const Cell& cell, Value& value);

  const Problem& problem() const { return problem_; }
  /// Whether the last cell was refused as ambiguous, in a way that other cells of the file might settle.
  bool is_unsettled() const { return is_unsettled_; }

  /// Changes the spelling for the cells to come, as at the start of another file. The time zone must stay the same.
  void respell(Spelling spelling) { spelling_ = std::move(spelling); }

  Habits habits() const { return {type_, takes_bytes_, currency_}; }
  /// Goes on from where another converter of the same column has got to.
  void adopt(const Habits& habits) {
    type_ = habits.type;
    takes_bytes_ = habits.takes_bytes;
    currency_ = habits.currency;
  }

  /// Whether the table might store the last cell exactly as written, although conversion changed or refused it.
  /// Examples are text with outer spaces, and `n/a` in a SQLite column of integers. See core/rows/literals.h.
  bool may_be_literal() const { return may_be_literal_; }

  /// If the last value is a wall time that occurs twice because of a clock change, the instant that it came from.
  const std::optional<std::int64_t>& repeated_instant() const { return repeated_instant_; }

 private:
  bool convert_cell(const Cell& cell, Value& value);
  bool convert_by_kind(Value& value);
  bool take_empty(const Cell& cell, std::string_view text, Value& value);
  bool ask(ColumnQuestion question) const { return oracle_ && oracle_(column_, question); }
  void settle_dates();
  bool take_bytes(Value& value);
  void respell_uuid(Value& value);
  bool stands_for_null(std::string_view text) const;
  bool typed_cell_is_null() const;
  bool passes_doubts();
  bool convert_content(Value& value);
  bool to_text(Value& value);
  bool to_other(Value& value);
  bool to_untyped(Value& value);
  bool to_boolean(Value& value);
  bool to_blob(Value& value);
  bool to_uuid(Value& value);

  bool take_plain_number(Value& value) const;
  bool to_number(Value& value);
  bool strip_number_signs();
  bool refuse_ambiguous_number();
  bool to_integer(Value& value);
  bool to_real(Value& value);
  bool to_decimal(Value& value);
  bool to_integer_or_real(const Decimal& number, Value& value);
  bool is_text() const { return cell_.kind == Cell::Kind::Bare || cell_.kind == Cell::Kind::Quoted; }
  bool is_ambiguous_point() const;
  bool has_plain_digits() const {
    return spelling_.decimal_mark != DecimalMark::Comma || cell_.kind == Cell::Kind::Number ||
           cell_.kind == Cell::Kind::SheetNumber;
  }
  /// Whether `integer` fits the column's width: the bits from the sign bit up must be all zeros or all ones.
  bool fits(std::int64_t integer) const {
    return integer >> (type_.bits - 1) == 0 || integer >> (type_.bits - 1) == -1;
  }
  std::optional<Decimal> read_number();

  bool to_time(Value& value);
  bool place_time(const ClockTime& time, Value& value);
  bool to_time_of_day(Value& value);
  bool is_count() const;
  bool to_count(Value& value);
  bool spell_time(const ClockTime& time, Value& value);
  bool find_instant(const ClockTime& time, std::int64_t& instant);
  std::optional<ClockTime> read_time();
  std::optional<ClockTime> read_any_spelling(std::string_view text);
  bool place_century(ClockTime& time);
  void refuse_time();

  /// Sets the problem to the quoted cell followed by `fault`, such as "is not a UUID". Always returns false.
  bool refuse(std::string_view fault, std::string hint = {});
  /// As `refuse`, for a cell that is only suspect. The refusal is dropped if the table already stores that very text.
  bool doubt(std::string_view fault, std::string hint);
  Value rendered(const Value& value);

  ColumnType type_;  ///< The column's type, updated with what the file's cells have settled.
  Column column_;
  ColumnOracle oracle_;
  std::optional<bool> takes_bytes_;
  bool may_be_literal_ = false;
  bool is_unsettled_ = false;
  bool is_doubted_ = false;
  std::string currency_;      ///< The first sign that the column has had.
  std::string_view written_;  ///< The cell in hand with its number's signs, once `cell_` is without them.
  Bytes unsigned_;
  Spelling spelling_;
  Zone zone_;
  Zone stored_zone_;
  bool changes_zone_;  ///< A wall-clock time must be moved from the file's zone to the column's.

  Cell cell_;  ///< The cell being converted, trimmed.
  Bytes shown_;
  Bytes respelt_;
  Bytes stored_;
  Bytes rendered_;
  Problem problem_;
  std::optional<std::int64_t> repeated_instant_;
};

/// The number in `text`, but only if printing that number gives exactly `text` again.
std::optional<Value> number_spelt_exactly(std::string_view text);

}  // namespace upsert
