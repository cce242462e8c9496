// Reading a database before a run takes its locks.
#pragma once

#include <functional>
#include <string>

#include "loader/merge/transaction.h"

namespace upsert {

/// The options of a transaction with one worker, which only reads `database` on behalf of `run`.
inline RunOptions options_to_read(const std::string& database, const RunOptions& run) {
  return {.database = database,
          .intent = Intent::Read,
          .wait_seconds = run.wait_seconds,
          .workers = 1,
          .memory = run.memory};
}

/// Calls `read` with a read-only transaction of its own on `database`, which `read` must begin. A failure is thrown.
inline void read_aside(const std::string& database, const RunOptions& run, const Transaction::Needs& needs,
                       const Context& context, const std::function<void(Transaction&)>& read) {
  const RunOptions reading = options_to_read(database, run);
  Report report;
  Transaction::run(reading, needs, context, report, [&](Transaction& transaction) {
    read(transaction);
    transaction.finish();
  });
  if (report.error) throw Failure(*report.error, report.problems);
}

}  // namespace upsert
