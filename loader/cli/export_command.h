// `export`: a table into a file.
#pragma once

#include "loader/cli/command.h"

namespace upsert {

std::unique_ptr<Command> make_export_command();

}  // namespace upsert
