// The one place that decides what PostgreSQL's errors mean for a run.
#pragma once

#include <libpq-fe.h>

#include <string_view>

namespace upsert::postgres {

/// Throws the Refusal, Setback or Failure that a failed `result` amounts to. It may be null. `sent_values` says that
/// the statement was given values from a file.
[[noreturn]] void throw_error(const PGconn* connection, const PGresult* result, bool sent_values = false);

[[noreturn]] void throw_lock_timeout();

/// Throws the Failure that a failed attempt to connect amounts to. `states` has the SQLSTATEs of a like attempt.
[[noreturn]] void throw_connection_error(const PGconn* connection, bool server_is_down, std::string_view states);

}  // namespace upsert::postgres
