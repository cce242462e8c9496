#include "loader/run/hooks.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "loader/options/users_sql.h"

namespace upsert {

Hooks::Hooks(const RunOptions& options, Notices& notices) {
  const auto parse = [&](std::string_view option, const std::vector<std::string>& statements) {
    std::vector<Hook> hooks;
    hooks.reserve(statements.size());
    for (const std::string& sql : statements)
      hooks.push_back({option, sql, parse_users_sql(option, sql, options.variables)});
    if (!hooks.empty() && options.writers > 1) {
      throw setup_error("conflicting-options"_code,
                        fmt::format("{} would not see what other `writers` write"_msg, option_named(option)));
    }
    return hooks;
  };
  before_ = parse("before", options.before);
  after_ = parse("after", options.after);
  checks_ = parse("check", options.checks);
  if (options.intent != Intent::Read) return;

  if (has_before()) {
    throw setup_error("conflicting-options"_code, "a diff only reads, so it cannot run `before`"_msg,
                      "preview with a dry run of a load");
  }
  for (std::vector<Hook>* hooks : {&after_, &checks_}) {
    if (hooks->empty()) continue;
    notices.push_back({"sql-passed-over"_code, fmt::format("a diff writes nothing, so {} was passed over",
                                                           option_named(hooks->front().option))});
    hooks->clear();
  }
}

Hooks Hooks::passed_over(Notices& notices) const {
  for (const std::vector<Hook>* hooks : {&before_, &after_, &checks_}) {
    if (hooks->empty()) continue;
    notices.push_back({"sql-not-run"_code, fmt::format("there is nothing to read, so {} was not run",
                                                       option_named(hooks->front().option))});
  }
  return {};
}

void Hooks::run_before(Transaction& transaction) const {
  for (const Hook& hook : before_) run(transaction, hook, StatementUse::Effect);
  if (has_before()) transaction.confirm_names();
}

void Hooks::run_after(Transaction& transaction) const {
  for (const Hook& hook : after_) run(transaction, hook, StatementUse::Effect);

  std::vector<Problem> problems;
  for (const Hook& hook : checks_) {
    const CheckedRows rows = run(transaction, hook, StatementUse::Check);
    if (rows.count == 0) continue;
    problems.push_back({"check-failed"_code,
                        fmt::format("`check` {} returned {}"_msg, in_quotes(hook.sql), counted(rows.count, "row"))});
    for (const std::string& row : rows.first) problems.push_back({"check-failed"_code, "  " + row});
  }
  if (!problems.empty()) throw Failure(ErrorKind::Guard, std::move(problems));
}

CheckedRows Hooks::run(Transaction& transaction, const Hook& hook, StatementUse use) try {
  return transaction.ask(RunStatement{hook.statement, use});
} catch (const RetryableError&) {
  throw;
} catch (const Failure& failure) {
  if (failure.kind() != ErrorKind::Setup && failure.kind() != ErrorKind::NotReady) throw;
  throw failure_of_sql(hook.option, hook.sql, failure);
}

}  // namespace upsert
