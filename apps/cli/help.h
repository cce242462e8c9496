// What --help prints. No line of it is wider than 80 columns.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "apps/cli/command.h"

namespace upsert {

/// Some examples, and then the `commands`.
std::string program_help(std::span<const std::unique_ptr<Command>> commands);

/// The command's examples, and then its options, of which those that most runs need come first.
std::string command_help(Command& command);

}  // namespace upsert
