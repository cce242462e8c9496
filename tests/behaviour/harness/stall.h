// Holds a load in the middle of its writes, so that a test can act at that very moment without guessing at times.
#pragma once

#include <memory>
#include <string>

#include "tests/support/database.h"
#include "tests/support/process.h"

namespace upsert::test {

class Stall {
 public:
  /// Whoever inserts a row into `table` with `value` in the integer `column` stalls there.
  Stall(TestDatabase& db, const std::string& table, const std::string& column, int value);

  /// Returns when `load` is writing and cannot finish.
  void await(Process& load) const;
  /// Lets inserts pass. On PostgreSQL a stalled load goes on; on SQLite it never does, and must have been ended.
  void lift();

 private:
  TestDatabase& db_;
  std::unique_ptr<Session> holder_;
};

/// Returns when `load` waits for a lock in PostgreSQL. Throws if it ends first.
void await_lock_wait(TestDatabase& db, Process& load);

}  // namespace upsert::test
