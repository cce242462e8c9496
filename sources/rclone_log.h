// What rclone's log says of a call: why it failed, and how a web server answered.
#pragma once

#include <string>

#include "sources/helper_program.h"

namespace upsert {

class RcloneLog {
 public:
  /// `outcome` must outlive the log.
  explicit RcloneLog(const HelperOutcome& outcome);

  /// Whether rclone has ended cleanly, and no server has said that its answer is less than the whole file. rclone
  /// itself accepts any status from 200 to 299, and logs it only if it is given `--dump=headers`.
  bool is_success() const;

  /// The cause of a failure, without any URL's login or query, since a redirect may have led to a signed one.
  std::string cause() const;

  /// Throws a Failure with `message`, unless the failure may pass if the call is tried again.
  void throw_if_lasting(const std::string& message) const;

 private:
  bool says(const std::string& pattern) const;
  void throw_if_too_old() const;

  const HelperOutcome* outcome_;
  std::string complaints_;      ///< The last entries that are not for debugging.
  std::string last_complaint_;  ///< Without its time and level.
  std::string last_status_;     ///< Such as `206`. Empty if none was logged.
};

}  // namespace upsert
