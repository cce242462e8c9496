// Turning a file's cell into the value that a column would store. Every format passes through here.
#pragma once

#include <optional>
#include <string>

#include "core/base/problem.h"
#include "core/values/cell.h"
#include "core/values/decimal.h"
#include "core/values/spelling.h"
#include "core/values/table.h"
#include "core/values/time_spelling.h"
#include "core/values/value.h"

namespace upsert {

/// Converts the cells of one column. A cell's value never depends on the cells before it, and a good cell allocates
/// nothing.
class Converter {
 public:
  Converter(const Column& column, Spelling spelling);

  /// Converts `cell` into `value`, or returns false and sets `problem()`. The value is valid until the next call, and
  /// only while the cell's text is. A value of Type::Other is left as text for the server.
  bool convert(const Cell& cell, Value& value);

  const Problem& problem() const { return problem_; }
  /// What the last cell has raised. It was then converted as if it were the column's only cell, in an empty table.
  /// A caller that knows better answers the question, and converts the cell again with a new Converter.
  const std::optional<Question>& question() const { return question_; }

  /// Whether the table might store the last cell exactly as written, although conversion changed or refused it.
  /// Examples are text with outer spaces, and `n/a` in a SQLite column of integers. See core/rows/literals.h.
  bool may_be_literal() const { return may_be_literal_; }

  /// Whether the last value lost digits to its column's scale.
  bool was_rounded() const { return was_rounded_; }

  /// If the last value is a wall time that occurs twice because of a clock change, the instant that it came from.
  const std::optional<std::int64_t>& repeated_instant() const { return repeated_instant_; }

 private:
  bool convert_cell(const Cell& cell, Value& value);
  bool convert_by_kind(Value& value);
  bool take_empty(const Cell& cell, std::string_view text, Value& value);
  /// Only a cell's first question is raised, but it gathers all that the cell suggests.
  Question& raise(Question::Topic topic);
  /// The column's type, with the form that the cell in hand suggests for it.
  const ColumnType& suggested_type() const { return question_ ? question_->type : type_; }
  bool take_bytes(Value& value);
  void respell_uuid(Value& value);
  bool stands_for_null(std::string_view text) const;
  bool typed_cell_is_null();
  bool passes_doubts();
  bool refuse_nested_key();
  bool convert_content(Value& value);
  bool to_text(Value& value);
  bool to_other(Value& value);
  bool to_untyped(Value& value);
  bool to_boolean(Value& value);
  bool to_blob(Value& value);
  bool to_uuid(Value& value);

  bool convert_exactly(const Cell& cell, Value& value);
  /// Whether the column stores the cell in hand as it is, or as the JSON of an array. Nothing is then left to check.
  bool takes_unconverted(Value& value);
  bool is_plain() const;
  bool is_plain_number() const;
  bool is_plain_time() const;
  bool refuse_spelling();
  bool is_unrounded(const Value& value);
  bool refuse_rounding();

  bool take_float();
  bool take_plain_number(Value& value) const;
  bool to_number(Value& value);
  bool strip_number_signs();
  bool refuse_ambiguous_number();
  bool to_integer(Value& value);
  bool to_real(Value& value);
  bool to_decimal(Value& value);
  bool to_integer_or_real(const Decimal& number, Value& value);
  bool is_ambiguous_point() const;
  bool has_plain_digits() const { return spelling_.decimal_mark.value != DecimalMark::Comma || cell_.is_number(); }
  /// Whether `integer` fits the column's width: the bits from the sign bit up must be all zeros or all ones.
  bool fits(std::int64_t integer) const {
    return integer >> (type_.bits - 1) == 0 || integer >> (type_.bits - 1) == -1;
  }
  std::optional<Decimal> read_number();

  void follow_cell(bool zone_is_utc);
  bool to_time(Value& value);
  bool place_time(const ClockTime& time, Value& value);
  bool to_time_of_day(Value& value);
  void spell_counted_clock();
  bool is_count() const;
  bool to_count(Value& value);
  bool spell_time(const ClockTime& time, Value& value);
  bool find_instant(const ClockTime& time, std::int64_t& instant);
  std::optional<ClockTime> read_time();
  std::optional<ClockTime> read_any_spelling(std::string_view text);
  bool place_century(ClockTime& time);
  void refuse_time();
  Hint hint_for_time() const;

  /// Sets the problem to the quoted cell followed by `fault`, such as "is not a UUID". Always returns false.
  bool refuse(Code code, std::string_view fault, Hint hint = {});
  /// As `refuse`, for a cell that is only suspect. The refusal is dropped if the table already stores that very text.
  bool doubt(Code code, std::string_view fault, Hint hint);
  bool refuse_range();
  /// The option that says `value` of this column alone.
  OptionValue for_column(std::string option, std::string_view value) const;
  Value rendered(const Value& value);

  const ColumnType type_;
  const Column column_;
  const Spelling spelling_;
  const Zone zone_;
  const Zone stored_zone_;
  const bool changes_zone_;  ///< A wall-clock time must be moved from the file's zone to the column's.

  // The cell in hand.
  Cell cell_;                 ///< Trimmed.
  std::string_view written_;  ///< With its number's signs, once `cell_` is without them.
  bool may_be_literal_ = false;
  bool was_rounded_ = false;
  bool is_doubted_ = false;
  std::optional<Question> question_;
  Bytes unsigned_;
  Bytes shown_;
  Bytes respelt_;
  Bytes stored_;
  Bytes rendered_;
  Problem problem_;
  std::optional<std::int64_t> repeated_instant_;
};

/// The number into which a column that `prefers_numbers` would turn `text`.
std::optional<Decimal> number_by_affinity(std::string_view text);

/// The number in `text`, but only if printing that number gives exactly `text` again.
std::optional<Value> number_spelt_exactly(std::string_view text);

/// The remedy for an object in a key of text. `rename` reads like `_id.$oid=_id`.
Remedy offer_nested_key(std::string rename);

}  // namespace upsert
