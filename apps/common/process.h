// Process setup that the command line and the service share: signals cancel a run, this executable is also the worker,
// and messages spell options as flags.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "loader/options/context.h"

namespace upsert {

/// This link leads to the running executable, even after an upgrade has put another at its path.
inline constexpr const char* kOwnExecutable = "/proc/self/exe";

/// Call it once, before any thread starts. It blocks SIGINT and SIGTERM, which then stay pending until the run checks
/// for them. It also turns SIGPIPE and SIGXFSZ into errors of the write.
void prepare_process();

/// A descriptor that is readable while one of these blocked `signals` is pending. Wait on it, and do not read it.
File watch_signals(std::initializer_list<int> signals);

/// Spells an option's name as a flag: `wait` becomes `--wait`.
std::string as_flag(std::string_view option);

/// A context whose run is cancelled by SIGINT or SIGTERM. `observer` must outlive the context.
Context make_context(Observer& observer);

}  // namespace upsert
