// `apply` and `undo`: one changes file, in two directions.
#pragma once

#include "loader/cli/command.h"

namespace upsert {

std::unique_ptr<Command> make_apply_command();
std::unique_ptr<Command> make_undo_command();

}  // namespace upsert
