// One attempt at a run: its workers, the connection that one of them holds, and its transaction.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "loader/merge/resources.h"
#include "loader/options/context.h"
#include "loader/options/options.h"
#include "loader/planning/planning_context.h"
#include "loader/reports/report.h"
#include "workers/pool.h"

namespace upsert {

/// Destroying a Transaction rolls back whatever is uncommitted and ends the workers.
class Transaction final : public PlanningContext {
 public:
  /// The index of the holder: the worker that holds the main connection and the table locks.
  static constexpr std::size_t kHolder = 0;

  struct Needs {
    std::uint64_t input_bytes = 0;
    bool creates = false;  ///< The run may create a table, and so a missing SQLite file.
  };

  /// Calls `body` with a new transaction, which `body` must begin and finish. After a RetryableError, `body` is called
  /// again with a fresh transaction and report. That happens if other writers interfere, if a deferred constraint fails
  /// without naming its row, or if the run must be planned anew. A failure is recorded in `report`, not thrown.
  static void run(const RunOptions& options, const Needs& needs, const Context& context, Report& report,
                  const std::function<void(Transaction&)>& body);

  /// A transaction that is yet to be begun, for a caller that makes no retry or its own. The arguments must outlive it.
  static std::unique_ptr<Transaction> open(const RunOptions& options, const Context& context, Report& report);

  const RunOptions& options() const override { return *options_; }
  Report& report() override { return *report_; }
  const Context& context() const { return *context_; }
  Observer& observer() const { return context_->observer; }
  Pool& pool() { return *pool_; }
  const ConnectionSettings& connection() const { return connection_; }
  std::uint64_t memory() const { return resources_.memory; }

  template <typename Asked>
  typename Asked::Reply ask(Asked request) {
    return pool_->call(kHolder, std::move(request));
  }

  std::optional<Table> describe(const std::string& name) override;
  std::vector<std::string> table_names() override { return ask(ListTables{}); }
  Table define(const Define& request) override { return ask(request); }
  std::vector<std::string> sample(const Sample& request) override { return ask(request); }

  /// Shows `visit` the rows of `spec`, while the holder reads on. After each batch, `note_progress` gets their count.
  void scan(const ScanSpec& spec, const std::function<void(std::span<const Value>)>& visit,
            const std::function<void(std::uint64_t rows)>& note_progress = {});

  /// A table to lock. `lock` chooses the lock's strength from the table's description.
  struct TableToLock {
    std::string name;
    bool may_be_missing = false;
    std::function<Lock(const Table&)> lock;
  };
  /// Begins the transaction and locks the tables. Returns their descriptions from just before the lock, with an empty
  /// entry for a missing table. Throws a Failure if a table is missing without `may_be_missing`.
  std::vector<std::optional<Table>> lock_and_begin(const std::vector<TableToLock>& wanted);
  /// Call it after SQL that may have changed the search path. If a name that has been described now stands for another
  /// table, the run starts over, and takes the name for that table from the first lock on.
  void confirm_names();
  /// Whether this table was there when the transaction began.
  bool table_existed(const std::string& table_id) const;
  /// Whether other database clients may write to this table during the transaction.
  bool allows_other_writers(const std::string& table_id) const;

  /// The number of workers that write. Their indexes start at `kHolder`.
  std::size_t writers() const { return writers_; }

  /// The greatest value of an integer column, or the least integer if the table is empty.
  std::int64_t greatest_id(const Table& table, const Column& id);

  /// What a read-only run has only pretended to write so far.
  std::vector<PretendedWrites>& pretended() { return pretended_; }

  /// Makes the checks that would otherwise wait for the commit.
  void check_deferred();

  /// Makes the last checks, calls `before_commit`, then commits or rolls back, and sets the report's status.
  void finish(const std::function<void()>& before_commit = {});

  /// Call it after the commit. Nothing that happens here changes the run's outcome, and a cancellation ends it.
  void renew_statistics(const Table& table);

 private:
  struct RetrySettings {
    bool lock_out_writers = false;
    bool constraints_at_once = false;
    double seconds_waited = 0;                     ///< Summed over earlier attempts.
    std::map<std::string, std::string> table_ids;  ///< For the names whose meaning the user's SQL changes.
  };

  Transaction(const RunOptions& options, const Needs& needs, RetrySettings retry, const Context& context,
              Report& report);

  std::string resolve(const std::string& name) const;
  void begin(std::vector<TableLock> locks);
  void commit(std::size_t writer, const std::string& token);
  CommitOutcome ask_outcome(const std::string& token) const;

  const RunOptions* options_;
  RetrySettings retry_;
  const Context* context_;
  Report* report_;
  Resources resources_;
  std::optional<Pool> pool_;
  ConnectionSettings connection_;
  std::size_t writers_ = 1;
  std::vector<TableLock> locks_;
  std::vector<PretendedWrites> pretended_;
  std::map<std::string, Table> first_found_;  ///< For each described name, the id and name of its table, if any.
  bool is_spent_ = false;                     ///< The pool has thrown, and can take no more requests.
  std::vector<std::string> tokens_;           ///< For each writer, the token with which to ask whether it committed.
};

/// Creates a report and calls `work` to fill it in, under the context's cancellation and the options' deadline. An
/// exception from `work` is recorded as the run's failure. The result spells options as the client does.
Report report_of(const RunOptions& options, const Context& context, const std::function<void(Report&)>& work);

}  // namespace upsert
