// A proxy in front of the tests' PostgreSQL that cuts a connection at its COMMIT, as a failing network would.
#pragma once

#include <atomic>
#include <list>
#include <string>
#include <thread>

#include "core/base/file.h"
#include "tests/support/scratch.h"

namespace upsert::test {

struct Cut {
  bool commit_arrives = true;  ///< Whether the server gets the COMMIT. The client never gets the answer.
  bool stays_down = false;     ///< Whether new connections fail from then on.
  int commits_before = 0;      ///< How many commits pass unharmed first.
  bool stays_silent = false;   ///< Whether the connection stays open, with the COMMIT never passed on or answered.
};

/// Listens on a socket in a private folder, and cuts once.
class CommitCutter {
 public:
  explicit CommitCutter(const Cut& cut);

  std::string url(std::string_view database) const;
  bool has_cut() const { return has_cut_; }

 private:
  struct Link {
    File client;
    File server;
  };

  void serve(const std::stop_token& stop);
  /// Passes on what has arrived at either end. Returns false when the link is to be closed.
  bool relay(const Link& link);

  Cut cut_;
  Scratch folder_;
  File listener_;
  std::list<Link> links_;
  std::atomic<bool> has_cut_ = false;
  std::jthread thread_;  // Last, so that it stops before the rest goes.
};

}  // namespace upsert::test
