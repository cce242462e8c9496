#include "loader/merge/transaction.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/cancellation.h"
#include "core/base/problem.h"
#include "core/base/text.h"
#include "dialects/common/dialect.h"
#include "dialects/registry.h"
#include "loader/options/job.h"

namespace upsert {

Report report_of(const RunOptions& options, const Context& context, const std::function<void(Report&)>& work) {
  Report report;
  try {
    Cancellation cancellation = context.cancellation;
    if (options.deadline_seconds) {
      cancellation.add_deadline(*options.deadline_seconds,
                                {ErrorKind::NotReady, "deadline"_code, "the run has passed its deadline",
                                 offer(any_value("deadline"), "try again later, or raise {}")});
    }
    const CancellationScope scope(std::move(cancellation));
    require_database(options);
    report.database = describe_database(options.database).name;
    work(report);
  } catch (const std::exception&) {
    report.fail_with_current_exception();
  }
  report.stop_clock();
  context.observer.ended(report);
  report.spell_options(context.spell_option);
  return report;
}

void Transaction::run(const RunOptions& options, const Needs& needs, const Context& context, Report& report,
                      const std::function<void(Transaction&)>& body) {
  const Report fresh = report;
  for (RetrySettings retry;;) {
    std::unique_ptr<Transaction> transaction;
    try {
      transaction.reset(new Transaction(options, needs, retry, context, report));
      body(*transaction);
    } catch (const RetryableError& error) {
      if (transaction) {
        retry.seconds_waited += transaction->pool().seconds_waited();
        retry.table_ids = transaction->retry_.table_ids;
      }
      bool& taken = error.policy() == RetryPolicy::LockOutWriters ? retry.lock_out_writers : retry.constraints_at_once;
      // Planning anew needs no limit, because a job has only so many orders to try and names to resolve.
      if (error.policy() == RetryPolicy::PlanAnew || !std::exchange(taken, true)) {
        report = fresh;
        continue;
      }
      report.fail_with_current_exception();
    } catch (const std::exception&) {
      report.fail_with_current_exception();
    }
    return;
  }
}

std::unique_ptr<Transaction> Transaction::open(const RunOptions& options, const Context& context, Report& report) {
  return std::unique_ptr<Transaction>(new Transaction(options, {}, {}, context, report));
}

Transaction::Transaction(const RunOptions& options, const Needs& needs, RetrySettings retry, const Context& context,
                         Report& report)
    : options_(&options),
      retry_(std::move(retry)),
      context_(&context),
      report_(&report),
      resources_(Resources::choose(options, needs.input_bytes, describe_database(options.database).many_writers)) {
  if (options.writers > 1 && !describe_database(options.database).many_writers) {
    throw setup_error("conflicting-options"_code, "`writers` needs PostgreSQL: SQLite has one writer at a time"_msg);
  }
  if (options.intent != Intent::Read && !retry_.lock_out_writers) writers_ = options.writers;

  pool_.emplace(context.worker_path, resources_.workers,
                Budget::share(resources_.memory, resources_.workers, needs.input_bytes));
  connection_ = {.url = options.database,
                 .intent = options.intent,
                 .create = needs.creates,
                 .wait_seconds = std::max(options.wait_seconds - retry_.seconds_waited, 0.0),
                 .batch_rows = options.batch_size,
                 .cache_bytes = pool_->budget().cache};
  for (std::size_t writer = 0; writer < writers_; ++writer) pool_->send(writer, Connect{connection_});
}

std::string Transaction::resolve(const std::string& name) const {
  const auto known = retry_.table_ids.find(name);
  return known == retry_.table_ids.end() ? name : known->second;
}

std::optional<Table> Transaction::describe(const std::string& name) {
  std::optional<Table> table = ask(Describe{resolve(name)});
  const Table& first = first_found_.try_emplace(name, table ? Table{table->id, table->name} : Table()).first->second;
  // The run's records must name a table such that a later run finds it, whatever this one's SQL does to the path.
  if (table && table->id == first.id) table->name = first.name;
  return table;
}

void Transaction::confirm_names() {
  if (!describe_database(options_->database).many_writers) return;  // The one lock covers every table.
  const std::size_t known = retry_.table_ids.size();
  for (const auto& [name, first] : first_found_) {
    const std::optional<Table> now = ask(Describe{resolve(name)});
    if (now && now->id != first.id) retry_.table_ids.try_emplace(name, now->id);
  }
  if (retry_.table_ids.size() == known) return;
  throw RetryableError(RetryPolicy::PlanAnew, internal_error("a name stands for another table now"));
}

std::vector<std::optional<Table>> Transaction::lock_and_begin(const std::vector<TableToLock>& wanted) {
  ExpectTables expected;
  for (const TableToLock& each : wanted) expected.names.push_back(resolve(each.name));
  pool_->send(kHolder, std::move(expected));
  std::vector<std::optional<Table>> tables;
  std::vector<TableLock> locks;
  for (const TableToLock& each : wanted) {
    const std::optional<Table>& table =
        tables.emplace_back(each.may_be_missing ? describe(each.name) : describe_existing(each.name));
    if (table) locks.push_back({table->id, each.lock(*table)});
  }
  begin(std::move(locks));
  report_->locked = Report::Clock::now();
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (tables[i] || !describe(wanted[i].name)) continue;
    // The table appeared after the locks were chosen, so this run holds no lock on it.
    throw RetryableError(RetryPolicy::LockOutWriters,
                         Failure(ErrorKind::NotReady, "other-writer"_code,
                                 fmt::format("another run has just made table {}", in_quotes(wanted[i].name))));
  }
  observer().began(tables);
  return tables;
}

void Transaction::begin(std::vector<TableLock> locks) {
  for (TableLock& each : locks) {
    if (options_->intent == Intent::Read) each.lock = Lock::None;
    if (retry_.lock_out_writers && each.lock == Lock::AgainstLoads) each.lock = Lock::AgainstWriters;
  }
  locks_ = locks;
  ask(Begin{{std::move(locks), retry_.constraints_at_once}});
  for (std::size_t writer = 1; writer < writers_; ++writer) {
    pool_->send(writer, Begin{{{}, retry_.constraints_at_once}});
  }
}

void Transaction::scan(const ScanSpec& spec, const std::function<void(std::span<const Value>)>& visit,
                       const std::function<void(std::uint64_t)>& note_progress) {
  std::uint64_t rows = 0;
  std::vector<Value> row(spec.columns.size());
  pool_->stream(kHolder, Scan{spec}, [&](const ScannedRows& batch) {
    const char* cells = batch.cells.data();
    for (std::uint64_t i = 0; i < batch.rows; ++i) {
      for (Value& value : row) value = take_cell(cells);
      visit(row);
    }
    if (note_progress) note_progress(rows += batch.rows);
  });
}

bool Transaction::table_existed(const std::string& table_id) const {
  return std::ranges::count(locks_, table_id, &TableLock::table_id) > 0;
}

bool Transaction::allows_other_writers(const std::string& table_id) const {
  const auto is_weak = [&](const TableLock& each) {
    return each.table_id == table_id && each.lock == Lock::AgainstLoads;
  };
  return describe_database(options_->database).many_writers && std::ranges::any_of(locks_, is_weak);
}

std::int64_t Transaction::greatest_id(const Table& table, const Column& id) {
  const std::string cell = ask(Sample{{.table = table, .columns = {id}}, SampleKind::Greatest}).front();
  return cell.empty() ? INT64_MIN : decode_cell(cell).number;
}

void Transaction::check_deferred() {
  tokens_.clear();
  if (options_->intent == Intent::Read) return;
  while (tokens_.size() < writers_) tokens_.push_back(pool_->call(tokens_.size(), PrepareCommit{}));
}

void Transaction::finish(const std::function<void()>& before_commit) {
  check_deferred();
  if (before_commit) before_commit();
  if (options_->intent != Intent::Commit) {
    for (std::size_t writer = writers_; writer-- > 0;) pool_->call(writer, Rollback{});
    report_->status = options_->intent == Intent::Read ? Status::Diff : Status::DryRun;
    return;
  }

  observer().committing();
  pool_->check();                                       // The last moment at which a signal can stop the run.
  for (std::size_t writer = writers_; writer-- > 0;) {  // The holder's lock must outlast the others' commits.
    try {
      commit(writer, tokens_[writer]);
    } catch (const Failure& failure) {
      if (writer == writers_ - 1) throw;
      throw Failure(ErrorKind::CommitUnknown, "commit-unknown"_code,
                    fmt::format("only {} of {} writers are known to have committed: {}", writers_ - 1 - writer,
                                writers_, failure.what()),
                    "run the load again to complete it");
    }
  }
  report_->status = Status::Committed;
}

void Transaction::renew_statistics(const Table& table) try {
  if (!is_spent_) ask(RenewStatistics{table});
} catch (const Failure&) {
  is_spent_ = true;
}

void Transaction::commit(std::size_t writer, const std::string& token) {
  try {
    pool_->call(writer, Commit{}, Pool::Interrupts::Deferred);
  } catch (const Failure& failure) {
    is_spent_ = true;
    const bool worker_died = dynamic_cast<const WorkerDied*>(&failure) != nullptr;
    if (!worker_died && failure.kind() != ErrorKind::CommitUnknown) throw;
    const bool may_ask = dynamic_cast<const WaitAbandoned*>(&failure) == nullptr;
    switch (may_ask ? ask_outcome(token) : CommitOutcome::Unknown) {
      case CommitOutcome::Committed:
        report_->notices.push_back(
            {"commit-confirmed"_code,
             fmt::format("the commit's answer was lost ({}), but the database confirms it", failure.what())});
        return;
      case CommitOutcome::RolledBack:
        throw Failure(worker_died ? ErrorKind::Internal : ErrorKind::NotReady, failure.problems());
      case CommitOutcome::Unknown:
        throw Failure(
            ErrorKind::CommitUnknown, "commit-unknown"_code,
            fmt::format("the commit's outcome is unknown: {}", failure.what()),
            "run the load again, which writes only what is missing; an append is safe to repeat only with `log-table`"_msg);
    }
  }
}

CommitOutcome Transaction::ask_outcome(const std::string& token) const {
  if (token.empty()) return CommitOutcome::Unknown;
  try {
    Pool fresh(context_->worker_path, 1, pool_->budget());
    ConnectionSettings settings = connection_;
    settings.wait_seconds = options_->wait_seconds;
    fresh.send(kHolder, Connect{settings});
    return fresh.call(kHolder, AskOutcome{token}, Pool::Interrupts::Deferred);
  } catch (const std::exception&) {
    return CommitOutcome::Unknown;
  }
}

}  // namespace upsert
