// The one place that decides what PostgreSQL's errors mean for a run.
#pragma once

#include <libpq-fe.h>

namespace upsert::postgres {

/// Throws the Refusal, Setback or Failure that a failed `result` amounts to. It may be null.
[[noreturn]] void throw_error(const PGconn* connection, const PGresult* result);

/// Throws the Failure that a failed attempt to connect amounts to.
[[noreturn]] void throw_connection_error(const PGconn* connection, bool server_is_down);

}  // namespace upsert::postgres
