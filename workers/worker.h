// The life of a worker process.
#pragma once

namespace upsert {

/// Answers the requests that arrive on standard input, which is a socket, until the coordinator hangs up. That also
/// cuts short the request in hand and rolls back. Returns the exit status.
int run_worker();

}  // namespace upsert
