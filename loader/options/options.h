// What a user can ask for. Flags, job files and the service all fill in these same types.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/plan/plan.h"
#include "core/values/condition.h"
#include "core/values/conversion.h"
#include "core/values/number_spelling.h"
#include "dialects/common/settings.h"
#include "formats/common/record_source.h"
#include "loader/options/modes.h"

namespace upsert {

/// `N` rows, or `N%` of some whole.
struct Limit {
  double amount = 0;
  bool is_percent = false;
  std::string text;

  /// The greatest count within the limit. A percentage is taken of `whole`.
  std::uint64_t most_of(std::uint64_t whole) const {
    return static_cast<std::uint64_t>(std::min(is_percent ? amount * static_cast<double>(whole) / 100 : amount, 1e18));
  }

  bool is_exceeded_by(std::uint64_t count, std::uint64_t whole) const {
    return static_cast<double>(count) * (is_percent ? 100 : 1) > amount * (is_percent ? static_cast<double>(whole) : 1);
  }
};

struct Duration {
  double seconds = 0;
  std::string text;
};

/// What to do with a file that has a new name and an older file's bytes.
enum class Resent : std::uint8_t { Skip, Load };

/// `NAME=VALUE`
using Assignment = std::pair<std::string, std::string>;

struct HistoryColumns {
  std::string from;
  std::string to;
};

/// `COLUMN=TABLE.BY`
struct LookUpOption {
  std::string column;
  std::string table;
  std::string by;
};

/// The options of one load, which merges files into one table.
struct LoadOptions {  // NOLINT(clang-analyzer-optin.performance.Padding): the members are in the order of the manual.
  std::string name;   ///< The load's name in a job. If empty, the table's name is used.
  std::vector<std::string> files;
  std::string table;
  std::vector<std::string> key;

  Mode mode;
  std::optional<Duplicates> duplicates;
  bool multiple_matches = false;
  bool exact_keys = false;
  std::vector<Assignment> scope;  ///< The columns that the scope holds to one value.
  std::vector<Condition> scope_bounds;
  std::vector<std::string> scope_groups;  ///< The columns that the scope holds to the file's own values.
  std::vector<Condition> where;
  std::vector<Condition> delete_when;
  std::vector<std::string> newer;
  std::optional<std::string> soft_delete;
  std::optional<std::string> base;  ///< The files as they were before someone edited them.
  bool skip_conflicts = false;

  std::optional<HistoryColumns> history;
  std::optional<std::string> history_end;
  std::optional<std::string> current;
  std::optional<std::string> as_of;
  std::optional<std::string> as_of_column;

  std::vector<Assignment> renames;
  std::vector<std::string> ignored;
  bool create = false;
  bool add_columns = false;
  bool widen_columns = false;
  bool strict_columns = false;
  std::vector<std::pair<std::string, Type>> types;
  std::vector<Assignment> sets;
  std::vector<std::string> stamps;
  std::vector<std::string> not_compared;
  std::vector<std::string> insert_only;
  std::vector<LookUpOption> look_ups;

  Layout layout;
  std::vector<Assignment> nulls;  ///< The name is empty in one that serves all columns.
  std::vector<std::pair<std::string, std::optional<std::string>>> defaults;  ///< With no value: the column's own.
  std::vector<Assignment> unchanged;                                         ///< As the `nulls`.
  bool absent_is_null = false;
  Percent percent = Percent::Unstated;
  std::optional<int> first_year;
  bool keep_spaces = false;
  DecimalMark decimal_mark = DecimalMark::Unstated;
  std::vector<Assignment> date_formats;  ///< A format with an empty name applies to all columns.
  std::string timezone = "UTC";
  std::optional<std::string> stored_timezone;

  std::optional<std::string> rejects;
  std::optional<Limit> max_rejects;
  std::optional<Limit> max_deletes;
  std::optional<Limit> max_changes;
  std::optional<std::uint64_t> expect_rows;
  bool cascade = false;

  std::vector<std::string> more_sheets;  ///< Read after the layout's sheet, from each workbook.
  std::optional<std::string> file_column;
  std::optional<std::string> from_db;    ///< It may hold a password.
  std::vector<std::string> from_tables;  ///< Names and patterns.
  std::vector<std::string> excepted;
  /// The source tables that are named by loads of the job that `only` has left out. No pattern takes those.
  std::vector<std::string> tables_of_other_loads;
  std::optional<std::string> from_query;
  std::optional<std::string> tracked_by;
  bool once = false;
  std::optional<Resent> resent;
  bool latest = false;
  std::optional<Duration> max_age;
  bool optional = false;

  // No option sets these. They tell how a load of one table has come from a load of `from_tables`.
  bool mirrors_source = false;  ///< The table is named after its source.
  bool is_of_pattern = false;

  /// The conditions of `where`, and then those of the scope.
  std::vector<Condition> where_and_scope() const {
    std::vector<Condition> all = where;
    for (const auto& [column, value] : scope) all.push_back({column, Comparison::Equal, value});
    all.insert(all.end(), scope_bounds.begin(), scope_bounds.end());
    return all;
  }

  /// What messages and `only` call the load. Empty if it has no name, and its tables are yet to be found.
  const std::string& label() const { return name.empty() ? table : name; }

  Rules rules() const {
    Rules rules = mode.rules;
    if (!delete_when.empty()) rules.markers = Markers::ByCondition;
    if (soft_delete) rules.on_delete = OnDelete::Mark;
    if (history) {
      rules.on_change = OnChange::Version;
      rules.on_delete = OnDelete::Close;
    }
    return rules;
  }

  /// Whether the options say what a key's repeats mean.
  bool expects_repeats() const { return duplicates || !newer.empty() || as_of_column || rules().has_markers(); }

  /// The conditions that choose what the load covers, in a fixed order. The scope's constants are not among them.
  std::vector<std::string> conditions() const {
    std::vector<std::string> texts;
    texts.reserve(scope_bounds.size() + scope_groups.size() + where.size());
    for (const Condition& each : scope_bounds) texts.push_back("scope " + each.text());
    for (const std::string& each : scope_groups) texts.push_back("scope " + each);
    for (const Condition& each : where) texts.push_back("where " + each.text());
    std::ranges::sort(texts);
    return texts;
  }

  const std::string& zone_of_columns() const { return stored_timezone ? *stored_timezone : timezone; }
};

/// The options of an export, which writes a table to a file or to a folder of partitions.
struct ExportOptions {
  std::string table;
  std::string to;
  std::optional<std::string> format;
  std::vector<Assignment> scope;
  std::vector<Condition> scope_bounds;
  std::optional<std::string> partition_by;
};

/// The options that apply to a whole run, and so to every load in its transaction.
struct RunOptions {
  std::string database;
  Intent intent = Intent::Commit;
  double wait_seconds = 60;
  std::optional<double> deadline_seconds;
  std::optional<std::string> log_table;
  std::optional<std::string> changes;
  std::optional<std::string> report;

  // The user's SQL, one statement each, and the values of its parameters.
  std::vector<std::string> before;
  std::vector<std::string> after;
  std::vector<std::string> checks;
  std::vector<Assignment> variables;

  /// A client's open file, which gets the changes as well, and also those of a preview that a guard refuses.
  std::optional<int> changes_descriptor;
  bool withholds_changes = false;  ///< The guards that go with `changes` apply, but that file is not written.

  std::optional<std::size_t> workers;
  std::size_t writers = 1;
  std::uint64_t batch_size = 10'000;
  std::optional<std::uint64_t> memory;

  bool json = false;
  bool quiet = false;
  bool exit_code = false;        ///< A diff's exit status is to tell whether anything would change.
  bool stdout_is_taken = false;  ///< An export writes to standard output, so the report goes to standard error.
  std::size_t show = 10;         ///< How many changes of each kind a preview lists.

  bool records_changes() const { return changes || changes_descriptor; }
};

/// Loads that share one transaction. The `load` command is a job of one.
struct Job {
  RunOptions run;
  std::vector<LoadOptions> loads;
};

/// An undo is an apply in which `before` and `after` have changed places.
enum class Direction : std::uint8_t { Apply, Undo };

/// A changes file to carry out, forwards or backwards.
struct Replay {
  RunOptions run;
  std::string file;  ///< A path, or `-`.
  Direction direction = Direction::Apply;
  bool skip_conflicts = false;
  bool cascade = false;
  bool other_database = false;
  bool same_database = false;             ///< Even a preview's file is refused in another database than its own.
  std::vector<std::string> not_compared;  ///< The columns whose values an undo does not check.
};

}  // namespace upsert
