// Carrying out a changes file, forwards or backwards, in one transaction.
#pragma once

#include <string>

#include "loader/run/replay_feed.h"

namespace upsert {

struct Replay {
  RunOptions run;
  std::string file;  ///< A path, or `-`.
  Direction direction = Direction::Apply;
  bool skip_conflicts = false;
  bool cascade = false;
  bool other_database = false;
};

/// However it ends, the report says so, nothing is thrown, and no worker or temporary file is left.
Report run_replay(const Replay& replay, const Context& context);

}  // namespace upsert
