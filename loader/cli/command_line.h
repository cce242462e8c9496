// Parsing the command line, and running the command that it names.
#pragma once

#include <string>
#include <vector>

#include "core/problem.h"

namespace upsert {

/// `arguments` lack the program's name. Every failure is reported, and none is thrown.
Exit run_command_line(const std::vector<std::string>& arguments);

}  // namespace upsert
