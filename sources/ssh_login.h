// Logging in to an SFTP server as ssh would. rclone tries only one type of host key and one identity, so where that is
// refused, it is run again with the next.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/problem.h"
#include "sources/remote_name.h"

namespace upsert {

class SshLogin {
 public:
  explicit SshLogin(const RemoteName& server);

  /// rclone's flags for the present try.
  std::vector<std::string> flags() const;
  /// Moves on to the next try that may mend `failure`, which is being handled. Throws if there is none.
  void move_past(const Failure& failure);

 private:
  std::vector<std::string> key_files_;  ///< An empty one stands for the password, or else the agent.
  std::size_t key_file_ = 0;
  std::size_t host_key_type_ = 0;
  std::optional<Failure> first_mismatch_;
};

}  // namespace upsert
