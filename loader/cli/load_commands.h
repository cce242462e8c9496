// `load`, `diff` and `run`: three ways to state a job.
#pragma once

#include "loader/cli/command.h"

namespace upsert {

std::unique_ptr<Command> make_load_command();
std::unique_ptr<Command> make_diff_command();
std::unique_ptr<Command> make_run_command();

}  // namespace upsert
