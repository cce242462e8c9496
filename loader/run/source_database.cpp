#include "loader/run/source_database.h"

#include "core/base/cancellation.h"
#include "dialects/registry.h"
#include "loader/run/side_reading.h"

namespace upsert {

SourceDatabase::SourceDatabase(const std::string& url, const RunOptions& run, const Context& context)
    : context_(&context), options_(options_to_read(url, run)), info_(describe_database(url)) {
  report_.database = info_.name;
  // A second worker reads the target meanwhile, if rows can be spared.
  if (run.workers != 1 && Budget::most_workers(Resources::choose(options_, 0, false).memory) > 1) options_.workers = 2;
  connect();
}

void SourceDatabase::connect() {
  transaction_.reset();
  transaction_ = Transaction::open(options_, *context_, report_);
  tables_ = transaction_->ask(ListBaseTables{});
}

std::vector<std::string> SourceDatabase::wanted_ids(const TableTest& is_wanted) const {
  std::vector<std::string> ids;
  for (const ListedTable& table : tables_) {
    if (is_wanted(table)) ids.push_back(table.id);
  }
  return ids;
}

void SourceDatabase::begin(const std::vector<std::string>& named, const TableTest& is_wanted) {
  constexpr int kMostTries = 5;
  for (int tries = 1; !try_to_begin(named, is_wanted); ++tries) {
    if (tries < kMostTries) continue;
    throw Failure(ErrorKind::NotReady, "other-writer"_code, "its tables keep being made, dropped or altered",
                  {"try again later", "or leave out short-lived tables with `except`"_msg});
  }
  identity_ = transaction_->ask(Identify{});
}

// Tables must be locked before the snapshot is taken, and only the snapshot tells for sure which there are.
bool SourceDatabase::try_to_begin(const std::vector<std::string>& named, const TableTest& is_wanted) {
  const std::vector<std::string> ids = wanted_ids(is_wanted);
  std::vector<Transaction::TableToLock> locks;
  for (const std::vector<std::string>* names : {&named, &ids}) {
    for (const std::string& name : *names) locks.push_back({name, false, [](const Table&) { return Lock::None; }});
  }
  try {
    transaction_->lock_and_begin(locks);
    tables_ = transaction_->ask(ListBaseTables{});
    if (wanted_ids(is_wanted) == ids) return true;
  } catch (const RetryableError&) {  // NOLINT(bugprone-empty-catch)
    // It is a deadlock with a migration, which then goes first.
  } catch (const Failure& failure) {
    throw_if_cancelled();
    if (ids.empty() || failure.kind() == ErrorKind::NotReady) throw;
    connect();
    if (wanted_ids(is_wanted) == ids) throw;
    return false;
  }
  connect();
  return false;
}

void blame_source(std::string_view option, const std::function<void()>& read) try {
  read();
} catch (const Failure& failure) {
  throw_if_cancelled();
  Problem problem = about(option_named(option), failure.problem());
  // The hints about rights, and about making what is missing, are meant for a target.
  if (problem.code == "no-permission"_code) problem.hint = {};
  problem.hint.keep_to([](std::string_view name) { return name != "create" && name != "table"; });
  throw Failure(failure.kind(), std::move(problem));
}

}  // namespace upsert
