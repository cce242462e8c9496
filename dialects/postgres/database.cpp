#include <fmt/format.h>

#include <chrono>
#include <thread>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "dialects/common/dialect.h"
#include "dialects/postgres/catalog.h"
#include "dialects/postgres/locks.h"
#include "dialects/postgres/login.h"
#include "dialects/postgres/partitions.h"
#include "dialects/postgres/snapshots.h"
#include "dialects/postgres/table_access.h"
#include "dialects/postgres/user_query.h"

namespace upsert::postgres {
namespace {

// After a crash or a failover, a lost transaction's id may be reused. A restart changes the start time and a crash
// resets the statistics, so an id names the same transaction for as long as this expression keeps its value.
constexpr std::string_view kServerIncarnation =
    "concat_ws('/', extract(epoch FROM pg_postmaster_start_time()), "
    "extract(epoch FROM pg_stat_get_bgwriter_stat_reset_time()))";

class PostgresDatabase final : public Database {
 public:
  PostgresDatabase(const ConnectionSettings& settings, ConnectionHandle handle)
      : settings_(settings), connection_(settings, std::move(handle)) {}

  void join(const Snapshot& snapshot) { import_snapshot(connection_, snapshot); }

  DatabaseIdentity identify() override {
    const Result rights = connection_.execute(
        "SELECT current_database(), has_function_privilege('pg_control_system()', 'EXECUTE'), "
        "extract(epoch FROM pg_postmaster_start_time())");
    const std::string cluster =
        rights.boolean(0, 1) ? connection_.execute("SELECT system_identifier FROM pg_control_system()").text(0, 0) : "";
    return {cluster, rights.text(0, 0), rights.text(0, 2)};
  }

  WritableCatalog& catalog() override { return catalog_; }

  std::unique_ptr<TableReader> reader(const ScanSpec& spec) override {
    connection_.renew_settings(spec.timezone);
    return make_reader(connection_, sizes_, spec, settings_.batch_rows);
  }

  std::unique_ptr<DigestReader> digest_reader(const ScanSpec& spec, std::span<const std::size_t> digested) override {
    connection_.renew_settings(spec.timezone);
    return make_digest_reader(connection_, sizes_, spec, digested);
  }

  std::unique_ptr<TableWriter> writer(const WriteSpec& spec) override {
    connection_.renew_settings(spec.rows.timezone);
    connection_.watch_waits(backend_);
    sizes_.forget();
    wrote_foreign_table_ |= (spec.rows.table.traits & kHasForeignParts) != 0;
    return make_writer(connection_, sequences_, spec, settings_.batch_rows);
  }

  std::unique_ptr<PartitionTest> partition_test(const ScanSpec& spec) override {
    connection_.renew_settings(spec.timezone);
    return make_partition_test(connection_, spec, settings_.batch_rows);
  }

  void visit_referring_rows(const WriteSpec& changed, RowStream& changes, const Reference* reference,
                            const ScanSpec& found, const RowVisitor& visit) override {
    connection_.renew_settings(changed.rows.timezone);
    read_referring_rows(connection_, changed, changes, reference, found, settings_.batch_rows, visit);
  }

  void begin(const TransactionSettings& settings) override {
    sequences_.clear();
    wrote_foreign_table_ = false;
    sizes_.forget();
    backend_ = begin_with_locks(connection_, catalog_, settings.locks);
    if (settings.constraints_at_once) connection_.execute("SET CONSTRAINTS ALL IMMEDIATE");
  }

  // The user's SQL may have changed the role or a setting. Behind a pooler, another connection may have to wait for
  // this very one.
  std::optional<Snapshot> share_snapshot(const Table& table) override {
    if (has_run_users_sql_ || backend_ != connection_.announced_backend()) return std::nullopt;
    return export_snapshot(connection_, table);
  }

  // An import either succeeds or fails.
  bool confirm_snapshot() override { return true; }

  std::optional<Refusal> attempt(const std::function<void()>& work) override {
    // Savepoint names are unique, so that if one was never created, ROLLBACK TO cannot reach an earlier one instead.
    const std::string savepoint = fmt::format("attempt_{}", ++attempts_);
    connection_.defer({"SAVEPOINT " + savepoint});
    const Sequences before = sequences_;
    connection_.set_sends_values(true);
    try {
      work();
      connection_.set_sends_values(false);
    } catch (const Refusal& refusal) {
      connection_.set_sends_values(false);
      connection_.defer({"ROLLBACK TO " + savepoint, "RELEASE " + savepoint});
      sequences_ = before;
      return refusal;
    }
    connection_.defer({"RELEASE " + savepoint});
    return std::nullopt;
  }

  std::unique_ptr<QueryResult> open_query(const UserStatement& statement) override {
    return open_user_query(connection_, statement);
  }
  std::optional<Column> declare_like(const Column& model) override { return column_declared_like(connection_, model); }

  CheckedRows run_statement(const UserStatement& statement, StatementUse use) override {
    has_run_users_sql_ = true;
    catalog_.forget();
    sizes_.forget();
    connection_.defer({fmt::format("SET LOCAL lock_timeout = {}", connection_.milliseconds_left())});
    if (use == StatementUse::Check) connection_.defer({"SAVEPOINT checking", "SET LOCAL transaction_read_only = on"});
    CheckedRows rows;
    const bool is_query =
        connection_.run_users_statement(statement.with_placeholders('$'), statement.values, [&](const Result& row) {
          rows.add(PQnfields(row.handle()), [&](int column) {
            return fmt::format("{} {}", PQfname(row.handle(), column),
                               abbreviated(row.field(0, column).value_or("NULL")));
          });
        });
    if (use == StatementUse::Effect) return {};
    if (!is_query) throw setup_error("bad-sql"_code, "it is not a query");
    connection_.defer({"ROLLBACK TO checking", "RELEASE checking"});
    return rows;
  }

  std::string prepare_commit() override {
    std::string token;
    try {
      // With synchronous_commit off, a crash could take back a commit that has been reported.
      token =
          connection_
              .execute(fmt::format(
                  "SET LOCAL lock_timeout = {}; SET CONSTRAINTS ALL IMMEDIATE; SELECT set_config('synchronous_commit', "
                  "'on', true) WHERE current_setting('synchronous_commit') = 'off'; SELECT txid_current() || ' ' || {}",
                  connection_.milliseconds_left(), kServerIncarnation))
              .text(0, 0);
    } catch (const Refusal& refusal) {
      throw RetryableError(RetryPolicy::CheckConstraintsAtOnce, refusal);
    }
    sequences_.prepare(connection_, true);
    // This server's outcome says nothing about the foreign servers', so no token could settle the outcome.
    return wrote_foreign_table_ ? "" : token;
  }

  void commit() override {
    sequences_.advance(connection_);
    try {
      const Result result = connection_.execute("COMMIT");
      // The COMMIT of a failed transaction succeeds, but with the status ROLLBACK.
      if (std::string_view(PQcmdStatus(result.handle())) != "COMMIT") {
        throw internal_error("the server rolled the transaction back");
      }
    } catch (const Failure& failure) {
      // A server that is told to stop may say so after it has committed.
      if (wrote_foreign_table_ || connection_.is_lost() || connection_.in_transaction()) {
        throw Failure(ErrorKind::CommitUnknown, failure.problems());
      }
      throw;
    }
  }

  void rollback() override { connection_.rollback(); }

  // Autovacuum would get there too, but until then every query on the table is planned by the old figures. A role that
  // does not own the table gets only a warning.
  void renew_statistics(const Table& table) override try {
    if (table.address.empty()) return;
    connection_.execute(fmt::format("SET LOCAL lock_timeout = 1; ANALYZE (SKIP_LOCKED) {}", table.id));
  } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): the load is committed, whatever happens here.
  }

  CommitOutcome outcome_of(const std::string& token) override {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(settings_.wait_seconds);
    for (;;) {
      const Result answer = connection_.query(
          fmt::format("SELECT txid_status(split_part($1, ' ', 1)::bigint), split_part($1, ' ', 2) = {}",
                      kServerIncarnation),
          {token});
      const std::string status = answer.text(0, 0);
      if (status == "committed") return answer.boolean(0, 1) ? CommitOutcome::Committed : CommitOutcome::Unknown;
      if (status == "aborted") return CommitOutcome::RolledBack;
      if (status.empty() || std::chrono::steady_clock::now() > deadline) return CommitOutcome::Unknown;
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }

  bool has_slow_link() override { return connection_.has_slow_link(); }
  double seconds_waited() const override { return connection_.seconds_waited(); }

  void abandon() override { connection_.abandon(); }

 private:
  ConnectionSettings settings_;
  Connection connection_;
  PostgresCatalog catalog_{connection_};
  TableSizes sizes_{connection_};
  Sequences sequences_;
  std::uint64_t attempts_ = 0;
  std::int64_t backend_ = 0;
  bool wrote_foreign_table_ = false;
  bool has_run_users_sql_ = false;
};

}  // namespace

extern const Dialect kDialect{
    describe_connection_string,
    [](const ConnectionSettings& settings) -> std::unique_ptr<ReadableDatabase> {
      return std::make_unique<PostgresDatabase>(settings, log_in(settings));
    },
    [](const ConnectionSettings& settings, const Snapshot& snapshot) -> std::unique_ptr<Database> {
      auto database = std::make_unique<PostgresDatabase>(settings, log_in_beside(settings.url, snapshot));
      database->join(snapshot);
      return database;
    },
    make_digester,
    [] { return fmt::format("libpq {}.{}", PQlibVersion() / 10'000, PQlibVersion() % 10'000); },
};

}  // namespace upsert::postgres
