// How a file writes one column's values, and the questions that a cell raises where that is not settled yet.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/values/column_type.h"
#include "core/values/number_spelling.h"

namespace upsert {

enum class Origin : std::uint8_t {
  Open,   ///< Nobody has said, and nothing has been searched.
  Given,  ///< By the user, or by the kind of source.
  Found,  ///< By a search. One that shows nothing leaves the value as it was.
};

template <typename T>
struct Setting {
  T value{};
  Origin origin = Origin::Open;

  bool is_open() const { return origin == Origin::Open; }
  /// Whether the value is a guess.
  bool was_found() const { return origin == Origin::Found && value != T{}; }
};

/// What `41.5%` is to be stored as.
enum class Percent : std::uint8_t { Unstated, Fraction, Points };

/// The column of another database from which cells come. Nothing about them is guessed.
struct SourceColumn {
  bool is_declared_alike = false;  ///< As the target's column is.
  std::optional<Type> element;     ///< As in its ColumnType.
  std::string widening;            ///< The statement that would give the target's column another type, less that type.
};

struct Spelling {
  std::optional<SourceColumn> source;
  std::vector<std::string> nulls;
  bool keep_spaces = false;
  Setting<DecimalMark> decimal_mark;
  Setting<std::vector<std::string>> date_formats;
  Setting<std::string> currency;
  Setting<bool> takes_bytes;  ///< `\x00ff` stands for bytes, in a column that is not declared to hold them.
  std::string timezone = "UTC";
  std::string stored_timezone;  ///< The zone of columns that keep none. Empty if it is the file's `timezone`.
  Percent percent = Percent::Unstated;
  std::optional<int> first_year;        ///< Of the century in which years of two digits lie.
  bool points_may_group = false;        ///< `2.155` may well be a whole number, as it is in many files with semicolons.
  bool refuses_rounded_ids = false;     ///< See `is_rounded_id`.
  bool refuses_rounded_floats = false;  ///< Those from 2^53 up, which no longer tell one id from the next.
  bool is_key = false;
  bool quotes_all_text = false;        ///< So quotes do not say that a cell is no NULL.
  std::optional<Type> stated_type;     ///< What the user has said that the column holds.
  bool counts_days_from_1904 = false;  ///< The file is a workbook that uses that date system.
};

/// Something that is still open, and on which a cell's value depends.
struct Question {
  enum class Topic : std::uint8_t {
    DecimalMark,
    DateOrder,
    HoldsOnlyDates,  ///< See `ColumnType::may_hold_dates`.
    TakesBytes,
    Currency,
    StoredForm,  ///< How a column with no stored values is to spell its times or UUIDs.
  };

  Topic topic = Topic::DecimalMark;
  // The answers that the cell itself suggests.
  ColumnType type;
  std::string currency;

  /// Whether only all of the file's records can answer it.
  bool needs_whole_file() const { return topic == Topic::DecimalMark || topic == Topic::DateOrder; }
};

}  // namespace upsert
