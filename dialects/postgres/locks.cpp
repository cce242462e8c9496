#include "dialects/postgres/locks.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/problem.h"

namespace upsert::postgres {
namespace {

// Only autovacuum's query is shown: it says what the worker is doing, while another session's could contain anything.
constexpr const char* kLockHolders = R"(
  SELECT string_agg(DISTINCT concat('process ', pid, ' (', CASE WHEN backend_type = 'autovacuum worker' THEN query
                                    ELSE concat_ws(', ', usename, nullif(application_name, ''), state) END, ')'), ', ')
  FROM pg_locks LEFT JOIN pg_stat_activity USING (pid)
  WHERE relation = $1::regclass AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
    AND granted AND mode <> ALL ($2::text[]))";

struct LockMode {
  std::string_view name;
  const char* admits;  ///< The modes that other sessions may hold at the same time.
};

LockMode mode_of(Lock lock) {
  // SHARE ROW EXCLUSIVE would admit SELECT ... FOR UPDATE, and then deadlock with the UPDATE that follows it.
  if (lock == Lock::AgainstWriters) return {"EXCLUSIVE", "{AccessShareLock}"};
  if (lock == Lock::AgainstLoads) return {"SHARE UPDATE EXCLUSIVE", "{AccessShareLock,RowShareLock,RowExclusiveLock}"};
  return {"ACCESS SHARE", "{AccessShareLock,RowShareLock,RowExclusiveLock,ShareUpdateExclusiveLock,ExclusiveLock}"};
}

constexpr const char* kSession = "SELECT pg_backend_pid(), version() ILIKE '%linux%'";

/// Without this setting, the server notices a vanished client only when the statement ends. Some systems refuse it.
void check_for_client(Connection& connection, const Result& session) {
  if (session.boolean(0, 1) && connection.server_version() >= 14'00'00) {
    connection.defer({"SET LOCAL client_connection_check_interval = 1000"});
  }
}

std::string lock_statement(const TableLock& lock) {
  return fmt::format("LOCK TABLE {} IN {} MODE", lock.table_id, mode_of(lock.lock).name);
}

/// Returns nothing, and leaves no transaction, if anything fails.
std::optional<std::int64_t> begin_at_once(Connection& connection, PostgresCatalog& catalog,
                                          const std::vector<TableLock>& locks) {
  std::vector<std::string> statements;
  for (const TableLock& each : locks) {
    if (catalog.is_foreign(each.table_id)) return std::nullopt;
    statements.push_back(lock_statement(each) + " NOWAIT");
  }
  statements.emplace_back(kSession);
  connection.begin();
  try {
    const std::vector<Result> results = catalog.refresh(std::move(statements));
    check_for_client(connection, results.back());
    return results.back().integer(0, 0);
  } catch (const Failure&) {
    if (connection.is_lost() || connection.is_abandoned()) throw;
    connection.rollback();
    return std::nullopt;
  }
}

void wait_for(Connection& connection, const PostgresCatalog& catalog, const TableLock& lock) {
  constexpr long kMillisecondsToLock = 500;
  // A foreign table cannot be locked, but loads can still queue for it.
  const std::string statement =
      catalog.is_foreign(lock.table_id)
          ? fmt::format("SELECT pg_advisory_xact_lock('pg_class'::regclass::oid::int, {}::regclass::oid::int)",
                        connection.quote_literal(lock.table_id))
          : lock_statement(lock);
  try {
    // One statement locks each partition in turn, and lock_timeout starts anew with each.
    const long left = connection.milliseconds_left();
    connection.wait_during([&] {
      connection.execute(fmt::format(
          "SET LOCAL lock_timeout = {}; SET LOCAL statement_timeout = {}; {}; SET LOCAL statement_timeout = 0", left,
          left + kMillisecondsToLock, statement));
    });
  } catch (const Failure& failure) {
    if (failure.kind() != ErrorKind::NotReady || connection.is_lost()) throw;
    connection.rollback();
    connection.begin();
    const std::string holders = connection.query(kLockHolders, {lock.table_id, mode_of(lock.lock).admits}).text(0, 0);
    throw Failure(ErrorKind::NotReady, "locked"_code,
                  fmt::format("table {} is locked by {}", lock.table_id, holders.empty() ? "another session" : holders),
                  offer(any_value("wait"), "try again later, or raise {}"));
  }
}

std::int64_t begin_with(Connection& connection, PostgresCatalog& catalog, std::vector<TableLock> locks) {
  // All runs lock in the same order, so that they cannot deadlock. Foreign tables come last, because the SELECT that
  // locks them takes the snapshot.
  std::ranges::sort(locks, {}, [&](const TableLock& each) {
    return std::tuple(catalog.is_foreign(each.table_id), each.table_id, -static_cast<int>(each.lock));
  });
  if (const std::optional<std::int64_t> backend = begin_at_once(connection, catalog, locks)) return *backend;

  const Result session = connection.execute(kSession);
  connection.begin();
  check_for_client(connection, session);
  connection.execute("");  // The check starts only with the next statement.
  for (const TableLock& each : locks) wait_for(connection, catalog, each);
  return catalog.refresh({kSession}).front().integer(0, 0);
}

// Only a query can lock a materialized view, or a table of which this role may read just some columns. By then the
// snapshot is taken, and a table that has been rewritten since would look empty.
void lock_by_reading(Connection& connection, const std::string& table_id) {
  connection.wait_during([&] {
    connection.execute(
        fmt::format("SET LOCAL lock_timeout = {}; SELECT FROM {} LIMIT 0", connection.milliseconds_left(), table_id));
  });
  const std::string rewritten =
      std::string(kWithFamily) +
      "SELECT FROM family JOIN pg_class USING (oid) WHERE relfilenode NOT IN (0, pg_relation_filenode(oid))";
  if (connection.query(rewritten, {table_id}).rows() == 0) return;
  throw RetryableError(RetryPolicy::PlanAnew, Failure(ErrorKind::NotReady, "other-writer"_code,
                                                      fmt::format("table {} has just been rewritten", table_id)));
}

}  // namespace

std::int64_t begin_with_locks(Connection& connection, PostgresCatalog& catalog, std::vector<TableLock> locks) {
  const auto cannot_lock = [&](const TableLock& each) {
    return each.lock == Lock::None && !catalog.may_lock_to_read(each.table_id);
  };
  std::vector<TableLock> unlockable;
  std::ranges::copy_if(locks, std::back_inserter(unlockable), cannot_lock);
  std::erase_if(locks, cannot_lock);
  const std::int64_t backend = begin_with(connection, catalog, std::move(locks));
  for (const TableLock& each : unlockable) {
    if (catalog.may_read(each.table_id) && !catalog.is_foreign(each.table_id))
      lock_by_reading(connection, each.table_id);
  }
  return backend;
}

}  // namespace upsert::postgres
