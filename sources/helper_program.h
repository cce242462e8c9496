// Runs another program to its end, and keeps what it has to say.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/child_process.h"
#include "core/base/file.h"

namespace upsert {

struct HelperOutcome {
  ChildProcess::Ending ending;
  std::string printed;
  std::string logged;  ///< The end of its standard error.

  bool is_program_missing() const { return ending.status == 127; }
};

/// `command` is as for env(1), which finds the program on the PATH. The program can read `secret` as /dev/fd/3.
/// Cancellation ends the process.
HelperOutcome run_helper(std::vector<std::string> command, const File& input, std::string_view secret = {});

/// A file that holds `text` in memory, so that a secret never reaches a disk.
File private_file_of(std::string_view text);

/// The first of these environment variables that has a value.
std::string from_environment(std::initializer_list<const char*> names);

}  // namespace upsert
