#include "tests/behaviour/harness/stall.h"

#include <fmt/format.h>

#include <filesystem>
#include <stdexcept>

namespace upsert::test {
namespace {

// A check, unlike a trigger, leaves the load on the path that plain tables take.
constexpr std::string_view kPostgresStall = R"(
  create function stall() returns boolean language plpgsql as
    'begin perform pg_advisory_xact_lock_shared(42); return true; end';
  alter table {0} add check (case when {1} = {2} then stall() else true end);
  select pg_advisory_lock(42))";

constexpr std::string_view kSqliteStall = R"(
  create view endless as with recursive c(n) as (select 1 union all select n from c) select n from c;
  create trigger stall after insert on {0} when new.{1} = {2} begin select count(*) from endless; end)";

void await_while_running(Process& load, const std::function<bool()>& holds) {
  wait_until("the load's stalling", [&] {
    if (load.running()) return holds();
    const Finished finished = load.wait();
    throw std::runtime_error("the load ended instead of waiting: " + finished.out + finished.err);
  });
}

}  // namespace

Stall::Stall(TestDatabase& db, const std::string& table, const std::string& column, int value)
    : db_(db), holder_(db.connect()) {
  holder_->execute(fmt::format(fmt::runtime(db.is_postgres() ? kPostgresStall : kSqliteStall), table, column, value));
}

void Stall::await(Process& load) const {
  if (db_.is_postgres()) {
    await_lock_wait(db_, load);
  } else {
    await_while_running(load, [&] { return std::filesystem::exists(db_.url() + "-journal"); });
  }
}

void Stall::lift() { holder_->execute(db_.is_postgres() ? "select pg_advisory_unlock(42)" : "drop trigger stall"); }

void await_lock_wait(TestDatabase& db, Process& load) {
  await_while_running(load, [&] {
    return !db.rows("select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'")
                .empty();
  });
}

}  // namespace upsert::test
