// Everything that a run has to say, as data. The terminal, JSON and HTML are renderings of it.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include "core/base/problem.h"
#include "core/plan/plan.h"
#include "core/rows/changes.h"
#include "core/rows/counts.h"

namespace upsert {

struct ColumnChange {
  std::string column;
  Value before;  ///< Absent in an insert.
  Value after;   ///< Absent in a delete.
};

/// What a change really does to its row. A NewVersion is reported as an update, and a Mark or a Close as a delete.
enum class Effect : std::uint8_t { Update, NewVersion, Insert, Delete, Mark, Close };

/// Every preview says it in these words.
inline constexpr std::array<std::string_view, 6> kEffectWords{"update", "new version",       "insert",
                                                              "delete", "marked as deleted", "closed"};
inline std::string_view words_for(Effect effect) { return kEffectWords.at(static_cast<std::size_t>(effect)); }

/// The first changes of each kind, and how often each column changed in all of them.
struct Preview {
  struct Change {
    Operation operation = Operation::Insert;  ///< A soft delete is a Delete.
    std::string before;                       ///< Encoded cells.
    std::string after;
    std::uint64_t line = 0;  ///< In the loaded file, or 0.
    Effect effect = Effect::Insert;
  };

  std::vector<PlanColumn> columns;
  std::size_t key_size = 0;       ///< 0 if rows have no key.
  std::vector<Change> changes;    ///< Updates, then inserts, in file order; then deletes.
  std::uint64_t all_changes = 0;  ///< Includes the changes not kept.
  std::vector<std::pair<std::string, std::uint64_t>> changed_columns;
  std::array<std::uint64_t, kEffectWords.size()> effects{};  ///< How many of all the changes have each.

  /// The row's key, with each value in `after`. Here and in `values_of`, the values point into `change`.
  std::vector<ColumnChange> key_of(const Change& change) const;
  /// The non-key values: all of them for an insert or a delete, and only the altered ones for an update.
  std::vector<ColumnChange> values_of(const Change& change) const;
  /// Up to `most` changes of each kind.
  std::vector<const Change*> first(std::size_t most) const;
};

struct WorkerReport {
  int pid = 0;
  Counts counts;
};

struct LoadReport {
  std::string table;
  std::vector<std::string> files;
  Counts counts;
  std::optional<std::uint64_t> rows_before;  ///< In the load's scope. Unknown if only some keys were looked up.
  std::optional<std::uint64_t> rows_after;
  bool counts_versions = false;  ///< Those two are of a history's current versions.
  std::vector<WorkerReport> workers;
  std::vector<CascadeEffect> cascades;
  std::optional<Preview> preview;
  bool is_reversible = true;  ///< False if its recorded changes lack part of a deleted row.
  bool is_summed = false;     ///< It is one of the tables of a copy, which count in one total.
  bool changes_schema = false;

  bool has_changes() const { return changes_schema || counts.inserts + counts.changed + counts.deletes > 0; }
};

struct ExportReport {
  std::string table;
  std::string to;
  std::uint64_t rows = 0;
  std::optional<std::uint64_t> partitions;
};

enum class Status : std::uint8_t { Committed, DryRun, Diff, Exported, Failed, Unknown };

struct Report {
  using Clock = std::chrono::system_clock;

  Status status = Status::Failed;
  std::optional<ErrorKind> error;  ///< Empty if the run succeeded.
  Clock::time_point started = Clock::now();
  /// When the run got its locks. History and stamps take this time, so that it follows that of the run before.
  Clock::time_point locked = started;
  double seconds = 0;
  std::string database;
  std::vector<LoadReport> loads;
  std::optional<ExportReport> exported;
  std::optional<std::string> changes_file;
  Notices notices;
  std::vector<Problem> problems;                 ///< Only the first few problems.
  std::uint64_t problem_count = 0;               ///< Includes the problems not listed.
  std::optional<std::uint64_t> records_checked;  ///< Set if the problems are bad rows.
  std::string closing_hint;                      ///< A hint that applies to all the problems.
  bool signals_changes = false;                  ///< Its exit status tells whether any load has changes.

  /// Records the exception being handled as the run's failure, with passwords removed.
  void fail_with_current_exception();
  void stop_clock();
  /// Puts the client's `spelling` in place of the option names in all messages. Call it before rendering the report.
  void spell_options(const OptionSpelling& spelling);

  /// `2026-05-02T02:00:03Z`
  std::string started_text() const;
};

/// `time` as a Value of kind Instant.
Value instant_of(Report::Clock::time_point time);

/// The exit status that the docs give for a run that ends with `error`.
int exit_status(std::optional<ErrorKind> error);
/// The same for a whole run. The JSON report holds it too.
int exit_status(const Report& report);

std::string_view name_of(Status status);

/// The counts under their public names, in their usual order.
std::vector<std::pair<std::string_view, std::uint64_t>> named_counts(const Counts& counts);

/// What a person reads for the load's count of this `name`. That is the name itself, unless its preview shows that
/// `deletes` are rows "closed", say.
std::string_view count_label(const LoadReport& load, std::string_view name);

/// A Failure that may have more problems than a report lists: `count` in all, among the `records` that were checked.
class ManyProblems : public Failure {
 public:
  static constexpr std::size_t kListed = 20;

  ManyProblems(ErrorKind kind, std::vector<Problem> first, std::uint64_t count, std::uint64_t records)
      : Failure(kind, std::move(first)), count_(count), records_(records) {}

  std::uint64_t count() const { return count_; }
  std::uint64_t records() const { return records_; }

 private:
  std::uint64_t count_;
  std::uint64_t records_;
};

/// Appends the key by which `change` sorts among those of its kind: its place in the file, or for a delete, which has
/// none, its row's key. `before` holds the change's decoded cells of that name.
void append_preview_order(Bytes& order, const Plan& plan, const Row& change, std::span<const Value> before);

/// Keeps the first `most` changes of each kind. If they would not fit in the run's `memory`, it keeps fewer and adds a
/// notice.
Preview make_preview(const Spool& spool, const Plan& plan, const Changes& changes, std::size_t most,
                     std::uint64_t memory, Notices& notices);

}  // namespace upsert
