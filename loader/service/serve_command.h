// `serve`: a job's loads over HTTP.
#pragma once

#include "loader/cli/command.h"

namespace upsert {

std::unique_ptr<Command> make_serve_command();

}  // namespace upsert
