// The one driver of a load, an apply and an undo. It owns the order of a run's steps and its retries. What differs
// between the three is behind Work and TableRun.
#pragma once

#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "loader/records/run_files.h"
#include "loader/run/load_order.h"

namespace upsert {

/// One table's part in one attempt at a run. The driver calls `run`, `write_waiting_changes` and `record` in that
/// order.
class TableRun {
 public:
  virtual ~TableRun() = default;

  /// Splits, selects and matches, checks the guards, and writes the changes that need not wait for other tables.
  virtual void run() = 0;
  /// Writes the changes that `run` held back. By now the tables that refer to this one have been written.
  virtual void write_waiting_changes() = 0;
  /// Adds this table's changes and rejects to the run's files. It is called once every table has been verified.
  virtual void record(RunFiles& outputs) = 0;

  virtual Merge& merge() = 0;
  /// The files to name in this table's row of the log table.
  virtual const Delivery& delivery() const = 0;
};

using TableRuns = std::vector<std::unique_ptr<TableRun>>;
std::vector<const Merge*> merges_of(const TableRuns& runs);

/// What a run is to do. `acquire` and `needs` are called once, and the other members for each attempt.
class Work {
 public:
  virtual ~Work() = default;

  struct Acquired {
    std::vector<std::string> paths_read;
    std::vector<std::string> rejects_paths;
  };
  /// Checks the options and opens the files, before any lock is taken.
  virtual Acquired acquire(const Context& context, Report& report) = 0;
  /// What the transaction must provide for. This may read the files, so the paths of the run's outputs are checked
  /// first.
  virtual Transaction::Needs needs() const = 0;

  /// Starts an attempt. Returns the tables to lock, one for each of the report's loads and in the same order.
  virtual std::vector<Transaction::TableToLock> start_attempt(Transaction& transaction) = 0;
  /// The order in which to merge those tables. The arguments are as for `order_loads`.
  virtual std::vector<ScheduledLoad> schedule(std::span<const std::optional<Table>> tables,
                                              const std::set<std::size_t>& failed_starts) const = 0;
  /// After `schedule`: whether any table has something to read. If none has, the user's SQL is not run.
  virtual bool has_input() const = 0;
  /// The name that the user has given one of the report's loads. Empty if it has none.
  virtual std::string name_of_load(std::size_t /*load*/) const { return {}; }
  /// Plans one table's merge. The `earlier` tables have already run.
  virtual std::unique_ptr<TableRun> plan(Transaction& transaction, const ScheduledLoad& scheduled,
                                         const TableRuns& earlier) = 0;
  /// Drops the remedies of a failure's `problem` that do not apply to its source.
  virtual void drop_idle_remedies(Problem& /*problem*/) const {}
  /// Called when every table has run, before the waiting changes are written.
  virtual void finish_reading(Transaction& /*transaction*/, const TableRuns& /*tables*/) {}
};

/// Runs `work`. The report holds the outcome: nothing is thrown, and no worker or temporary file is left.
Report drive(Work& work, const RunOptions& options, const Context& context);

}  // namespace upsert
