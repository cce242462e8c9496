// Runs rclone, which does every transfer to and from a remote store. No secret goes on its command line.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/file.h"

namespace upsert {

struct RcloneCall {
  std::string action;  ///< Completes "cannot ..." in a message, as `fetch "s3://in/a.csv"` does.
  std::vector<std::string> arguments;
  std::optional<std::string> config;  ///< A configuration file's text. Without it, the user's own file counts.
  std::string input;                  ///< What rclone reads from standard input.
  const File* input_file = nullptr;   ///< Its standard input in place of that.
};

/// Returns what rclone printed. A failure that may pass is tried a few times, and is then ErrorKind::NotReady. A
/// missing object is NoMatch, and a refused login or a missing or too old rclone is ErrorKind::Setup. Cancellation ends
/// the process.
std::string run_rclone(const RcloneCall& call);

/// Waits, unless the run is cancelled first.
void pause_for(double seconds);

}  // namespace upsert
