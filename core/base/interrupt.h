// SIGINT, SIGTERM and a deadline's SIGALRM as requests to stop. They are blocked and left pending, so no handler runs,
// no call is cut short, and a run stops only where it asks. Child processes inherit the block: only the process that
// owns the run obeys.
#pragma once

#include "core/base/file.h"

namespace upsert {

/// Call once, before any thread or child starts. It also turns SIGPIPE and SIGXFSZ into errors of the write.
void defer_interrupts();

/// Makes a request come after so many seconds.
void set_deadline(double seconds);

/// Throws a Failure if a request has come: exit 130 or 143 for a signal, and 5 for the deadline. It costs a system
/// call.
void throw_if_interrupted();

/// A descriptor that is readable from the moment that a request has come. Wait on it; do not read it.
File interrupt_descriptor();

}  // namespace upsert
