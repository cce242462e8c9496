// What the service keeps of a run.
#pragma once

#include <boost/json/object.hpp>
#include <string>

#include "apps/service/listing.h"
#include "loader/reports/html_page.h"
#include "loader/reports/report.h"

namespace upsert {

/// What is known of a run before it starts.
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
  std::string appended_sha256;  ///< The upload's digest, if the load is an append.
  bool is_reversible = false;   ///< Its changes hold all that an undo needs.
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
