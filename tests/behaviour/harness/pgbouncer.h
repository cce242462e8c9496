// PgBouncer in transaction mode, in front of the tests' PostgreSQL.
#pragma once

#include <string>

#include "tests/support/process.h"
#include "tests/support/scratch.h"

namespace upsert::test {

/// Its pool is one connection, so a client that opens a second one stalls, and state that a client leaks is seen by
/// the next.
class PgBouncer {
 public:
  PgBouncer();

  std::string url(std::string_view database) const;

 private:
  Scratch folder_;
  Process process_;
};

}  // namespace upsert::test
