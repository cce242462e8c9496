#include "sources/rclone.h"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <regex>
#include <utility>

#include "core/base/cancellation.h"
#include "core/base/problem.h"
#include "sources/helper_program.h"
#include "sources/rclone_log.h"

namespace upsert {
namespace {

constexpr std::array kSecondsBetweenTries{0.3, 1.5};

/// Each of rclone's flags can also be set by a variable, and many would hide files or change their bytes. So it gets
/// only those that say how to log in or how fast to go, and for a remote of the user's own those that define it.
bool is_withheld(const std::string& variable, const RcloneCall& call) {
  static const std::regex defines_remote(R"(RCLONE_(CONFIG(_\w+)?|PASSWORD_COMMAND))");
  static const std::regex is_harmless(
      R"(RCLONE_(BWLIMIT|TPSLIMIT|USER_AGENT|\w+_(PASS|PASSWORD2?|KEY|KEY_ID|KEY_FILE|TOKEN|SECRET|USER|ACCOUNT|CERT)))");
  if (std::regex_match(variable, defines_remote)) return call.config.has_value();
  return !std::regex_match(variable, is_harmless);
}

std::vector<std::string> command_for(const RcloneCall& call) {
  // Some versions of rclone fail if AWS_CA_BUNDLE is set; its own flag does the same job. With the other two, which
  // systemd sets, it would log in another form or to another place.
  std::vector<std::string> command{"-uAWS_CA_BUNDLE", "-uINVOCATION_ID", "-uJOURNAL_STREAM"};
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view setting = *each;
    const std::string variable(setting.substr(0, setting.find('=')));
    if (variable.starts_with("RCLONE_") && is_withheld(variable, call)) command.push_back("-u" + variable);
  }
  command.emplace_back("rclone");
  command.insert(command.end(), call.arguments.begin(), call.arguments.end());
  if (call.config) command.emplace_back("--config=/dev/fd/3");
  command.insert(command.end(),
                 {"--retries=1", "--low-level-retries=3", "--contimeout=20s", "--timeout=2m", "--ask-password=false"});
  return command;
}

}  // namespace

std::string run_rclone(const RcloneCall& call) {
  for (std::size_t tries = 0;; ++tries) {
    const File input = call.input_file != nullptr ? call.input_file->duplicate("") : private_file_of(call.input);
    HelperOutcome outcome = run_helper(command_for(call), input, call.config.value_or(""));
    const RcloneLog log(outcome);
    if (log.is_success()) return std::move(outcome.printed);
    const std::string message = fmt::format("cannot {}: {}", call.action, log.cause());
    log.throw_if_lasting(message);
    if (tries == kSecondsBetweenTries.size()) {
      throw Failure(ErrorKind::NotReady, "store-unreachable"_code, message, "try again later");
    }
    pause_for(kSecondsBetweenTries.at(tries));
  }
}

void pause_for(double seconds) {
  std::vector<pollfd> triggers;
  for (const int descriptor : current_cancellation().descriptors()) triggers.push_back({descriptor, POLLIN, 0});
  ::poll(triggers.data(), triggers.size(), static_cast<int>(seconds * 1000));
  throw_if_cancelled();
}

}  // namespace upsert
