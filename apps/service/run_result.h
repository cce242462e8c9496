// What the service keeps of a run.
#pragma once

#include <boost/json/object.hpp>
#include <string>
#include <utility>
#include <vector>

#include "apps/service/listing.h"
#include "loader/reports/html_page.h"
#include "loader/reports/report.h"

namespace upsert {

/// What a run writes, whatever the job calls it. A run that applies or undoes another has that one's target. A member
/// is empty if it is not known, as after an early failure or in version 1 of a state folder.
struct RunTarget {
  std::string place;                                        ///< As in a DatabaseIdentity.
  std::string database;                                     ///< The name in that identity.
  std::string table;                                        ///< The table's id.
  std::vector<std::string> scope;                           ///< For people.
  std::vector<std::pair<std::string, std::string>> values;  ///< Those to which the scope fixes columns.

  /// False only if it is certain that the two share no row.
  bool may_overlap(const RunTarget& other) const;
};

/// What is known of a run before it starts. A load completes its target as it runs.
struct RunLabel {
  std::string id;
  std::uint64_t sequence = 0;  ///< A run that starts later has a greater one.
  std::string load;
  std::string table;     ///< Equal for all spellings of one table, and perhaps for others too.
  std::string database;  ///< As a report names it.
  std::string file;      ///< The name of the upload that this run loads, applies or undoes.
  bool is_dry_run = false;
  std::string applies;  ///< The id of the dry run that this run carries out, if any.
  std::string undoes;   ///< The id of the commit that this run takes back, or would take back, if any.
  RunTarget target;

  /// Whether this run applies the run `other`, or undoes it for real.
  bool follows(const std::string& other) const { return applies == other || (undoes == other && !is_dry_run); }
};

/// A state folder holds this, so a change to its members needs a new version of that folder.
struct KeptRun {
  RunLabel label;
  Status status = Status::Failed;
  int exit = 0;
  /// The id of the run that wrote this run's listing and changes: its own, or for a commit from version 1 that of its
  /// preview. Empty if the run was cut off.
  std::string files_of;
  ListSizes list_sizes{};
  bool is_idle = false;        ///< It has changed no row, or would change none.
  std::string skipped;         ///< A digest of the changes that an undo has skipped. Empty if there are none.
  bool is_reversible = false;  ///< Its changes hold all that an undo needs.
  bool is_discarded = false;
  std::string json;
  ReportHtml html;

  bool may_have_committed() const { return status == Status::Committed || status == Status::Unknown; }
  std::uint64_t size() const { return json.size() + html.opening.size() + html.loads.size(); }
};

struct RunResult {
  struct Figures {
    Status status = Status::Failed;
    std::optional<ErrorKind> error;
    double seconds = 0;
    Counts counts;
  };

  KeptRun run;
  Figures figures;
  std::string log_line;

  /// `json` is the rendering of `report`, to which the label is added. `for_page` is the same report in the page's
  /// terms.
  static RunResult render(const RunLabel& label, const Report& report, boost::json::object json,
                          const Report& for_page);
  /// For a run that ended without a report of its own. `kind` tells whether it may have committed.
  static RunResult cut_off(const RunLabel& label, Report::Clock::time_point started, ErrorKind kind,
                           const std::string& cause);
};

}  // namespace upsert
