// One pass over a file, for what each of its columns holds.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "formats/reading/sniffer.h"
#include "formats/reading/type_guess.h"
#include "loader/inspect/inspect.h"

namespace upsert {

/// The file that is being inspected, and the table that it is meant for.
struct Subject {
  const Part& part;
  const std::optional<Table>& table;
  Observer& observer;

  /// Opens the file with `options`, guessing where its header is, and calls `visit` for each record. `doing` names the
  /// step for the observer. `conclude` is called after the last record.
  void read(const LoadOptions& options, std::string_view doing,
            const std::function<void(const RecordSource&, const Record&)>& visit,
            const std::function<void(const RecordSource&)>& conclude = {}) const;
};

struct ColumnProfile {
  std::size_t field = 0;
  std::string heading;               ///< Its name in the file.
  std::string name;                  ///< Its name in the load, which is the table's if the table has the column.
  std::optional<Column> stored;      ///< The table's column, as the load reads it.
  std::optional<ColumnType> stated;  ///< By an option or by the format's schema.
  bool is_loaded = true;             ///< False if there is a table, and it lacks the column.
  TypeGuess guess;
  std::uint64_t filled = 0;
  std::uint64_t text_bytes = 0;
  std::vector<std::string> examples;

  ColumnType own_type() const { return stated.value_or(guess.result()); }
};

struct Profile {
  /// Each named field that is not ignored, once for each column that it fills.
  std::deque<ColumnProfile> columns;
  // These two have the same columns.
  Reading reading;
  Sniffer sniffer;
  FoundLayout layout;
  std::vector<std::string> sheets;
  std::uint64_t records = 0;
  CountedProblem bad_rows;
  bool has_short_rows = false;
};

Profile read_profile(const Subject& subject, const LoadOptions& options);

}  // namespace upsert
