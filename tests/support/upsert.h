// Runs the executable that this build made, as a user would.
#pragma once

#include <ostream>
#include <string>
#include <string_view>

#include "tests/support/process.h"
#include "tests/support/report.h"

namespace upsert::test {

std::string upsert_executable();

/// Splits at spaces, except between single quotes. Nothing is expanded.
Arguments words(std::string_view line);

struct Outcome : Finished {
  /// Needs `--json`.
  Report report() const { return Report(out); }
};
std::ostream& operator<<(std::ostream& out, const Finished& finished);

/// Starts `upsert ARGUMENTS...`.
Process start_upsert(Arguments arguments, const Launch& launch = {});
/// Waits for its end, and then for that of its workers, which must not outlive it.
Outcome finish(Process& upsert);
/// Both in one.
Outcome run_upsert(const Arguments& arguments, const Launch& launch = {});

}  // namespace upsert::test
