// Finding, through an index, the spellings in which a column holds one value.
//
// SQLite keeps times, booleans and UUIDs as text or as numbers, so one value may be stored in several spellings, and an
// index finds only exact matches. Most values follow their column's usual form (core/values/stored_form.h). A stored
// value in any other form is called a stray. A stray in ISO format sorts within a day or two of its value. Any other
// stray sorts outside the ranges of text that start with a year.
#pragma once

#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/rows/specs.h"
#include "core/values/comparer.h"
#include "dialects/sqlite/connection.h"

namespace upsert::sqlite {

/// Whether equal values of `column` may well be stored differently.
bool has_many_spellings(const Column& column);

class SpellingFinder {
 public:
  /// Searches the last of `columns`, among the rows that hold given values in the other columns. For speed, an index
  /// should start with all of `columns`. With `finds_doubles`, a double counts as a spelling of its rounding.
  SpellingFinder(Connection& connection, const ScanSpec& spec, std::span<const Column> columns, bool finds_doubles);

  /// Returns the encoded cells of `value` and of every equal spelling that may be stored, valid until the next call.
  /// Calls are fastest when those with the same `given` values are consecutive.
  const std::vector<std::string>& find(std::span<const Value> given, const Value& value);

 private:
  void add(const Value& spelling);
  void add_known_spellings(const Value& value);
  void add_doubles(std::span<const Value> given, const Value& value);
  void add_strays(std::span<const Value> given, const Value& value);
  void search_day(std::span<const Value> given, std::int64_t day);
  /// Records the strays from `start` up to `end`, unless that range was already searched. An empty `end` has no limit.
  void search(std::span<const Value> given, std::string start, const std::string& end);

  ColumnType type_;
  bool zone_is_utc_;
  bool finds_doubles_;
  ValueComparer comparer_;
  std::optional<Statement> range_;  ///< Only if strays or doubles are sought.

  // What is known of the rows that hold the values in `given_`.
  std::string given_;
  std::set<std::string> searched_;                        ///< The starts of ranges.
  std::set<std::pair<std::string, std::string>> strays_;  ///< Each is a canonical cell and the stored text.

  std::vector<std::string> found_;
  Bytes cell_;
  Bytes scratch_;
};

}  // namespace upsert::sqlite
