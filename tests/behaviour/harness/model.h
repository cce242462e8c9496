// The rules of a load, written as plainly as can be and with no thought for speed, to judge the real thing by.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/support/report.h"

namespace upsert::test {

/// Values by column, with `~` for NULL. A record leaves out the fields that it lacks.
using ModelRow = std::map<std::string, std::string>;
using ModelRows = std::vector<ModelRow>;

/// A load's flags. A column's name that is empty means that the flag is not given.
struct ModelLoad {
  std::string mode;
  std::vector<std::string> key;
  bool first_repeat_wins = false;
  ModelRow scope;
  ModelRow constants;  ///< --set and --stamp.
  std::string no_compare;
  std::string insert_only;
  std::string newer;        ///< An integer column.
  std::string soft_delete;  ///< A column of 0 and 1.

  /// The format has its own way to write NULL. If not, an empty cell leaves empty text alone until a record has some.
  bool tells_null_from_empty = false;

  bool skips_tests = false;  ///< --where state=live
  bool has_markers = false;  ///< --delete-when op=D
  bool has_window = false;   ///< --scope 'part<3'
  std::string group;         ///< A bare --scope, on a column that is in `key`.
  std::string as_of;         ///< With --history since,until, whose columns hold single digits.
};

// With rejects, a record is bad if it has the first of these values, and the database refuses a row that has the
// second.
inline const ModelRow::value_type kUnreadable{"v", "oops"};
inline const ModelRow::value_type kRefused{"v", "99"};

/// Merges `records` into `table`, whose new rows start as `defaults`. A key that matches several rows updates each.
Counts apply_model(const ModelLoad& load, const ModelRows& records, const ModelRow& defaults, ModelRows& table);

}  // namespace upsert::test
