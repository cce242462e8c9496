#include "sources/rclone_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <regex>
#include <sstream>

#include "core/base/text.h"
#include "sources/source.h"

namespace upsert {
namespace {

/// A flag that older releases of rclone refuse.
struct NewFlag {
  std::string_view name;
  std::string_view release;
  std::string_view feature;
  std::string_view other_way;
};

constexpr std::array kNewFlags{
    NewFlag{"--urls", "1.72", "keeping a URL's query or login off the command line", ""},
    NewFlag{"--azureblob-env-auth", "1.61", "using an Azure identity",
            "set AZURE_STORAGE_KEY or AZURE_STORAGE_SAS_TOKEN"},
    NewFlag{"--sftp-host-key-algorithms", "1.63",
            "the server's key is not the one in known_hosts, and asking for its key of another type",
            "log in once with ssh -o UpdateHostKeys=yes, which checks the server and records all its keys"},
};

/// Go quotes each URL in its errors, so a query ends at the next quote that is not escaped.
std::string without_url_secrets(std::string text) {
  for (std::size_t start = 0; (start = text.find('?', start)) != std::string::npos;) {
    std::size_t end = start;
    while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
    text.erase(start, end - start);
  }
  for (std::size_t start = 0; (start = text.find("://", start)) != std::string::npos;) {
    start += 3;
    const std::size_t at = text.rfind('@', text.find_first_of("/\"", start));
    if (at != std::string::npos && at >= start) text.erase(start, at + 1 - start);
  }
  return text;
}

}  // namespace

RcloneLog::RcloneLog(const HelperOutcome& outcome) : outcome_(&outcome) {
  constexpr std::size_t kMostKept = 8192;
  static const std::regex entry_start(R"(^\d{4}/\d\d/\d\d [\d:.]+ (([A-Z]+) *: )?(HTTP/[\d.]+ (\d{3}))?)");
  std::istringstream lines(outcome.logged);
  bool is_for_debugging = false;
  for (std::string line; std::getline(lines, line);) {
    if (std::smatch entry; std::regex_search(line, entry, entry_start, std::regex_constants::match_continuous)) {
      is_for_debugging = entry[2] == "DEBUG" || entry[2] == "INFO";
      if (entry[4].matched) last_status_ = entry[4];
      if (!is_for_debugging) last_complaint_.clear();
      line = entry.suffix().str();
    }
    if (is_for_debugging) continue;
    last_complaint_ += line + '\n';
    complaints_ += line + '\n';
  }
  complaints_.erase(0, complaints_.size() - std::min(complaints_.size(), kMostKept));
}

bool RcloneLog::is_success() const {
  return outcome_->ending.is_clean() && (last_status_.empty() || last_status_ == "200" || last_status_ == "203");
}

std::string RcloneLog::cause() const {
  constexpr std::size_t kLongest = 1000;
  static const std::regex noise(
      R"(^Failed to [^:"]*(last error was)?: |Failed to create file system for "[^"]*": |not all URLs copied \w+: )");
  if (outcome_->ending.is_clean())
    return fmt::format("the server answered with status {}, and not with the whole file", last_status_);
  std::string text = without_url_secrets(last_complaint_).substr(0, kLongest);
  text = std::regex_replace(std::regex_replace(text, noise, ""), std::regex(R"(\s+)"), " ");
  return trim(text).empty() || !outcome_->ending.is_known ? "rclone " + outcome_->ending.describe()
                                                          : printable(trim(text));
}

bool RcloneLog::says(const std::string& pattern) const {
  return std::regex_search(complaints_, std::regex(pattern, std::regex::icase));
}

void RcloneLog::throw_if_too_old() const {
  for (const NewFlag& flag : kNewFlags) {
    if (outcome_->logged.find(fmt::format("unknown flag: {}", flag.name)) == std::string::npos) continue;
    Hint hint = "install a newer rclone: see https://rclone.org/install/";
    if (!flag.other_way.empty()) hint += std::string(flag.other_way);
    throw setup_error("old-rclone"_code, fmt::format("{} needs rclone {} or later", flag.feature, flag.release), hint);
  }
}

void RcloneLog::throw_if_lasting(const std::string& message) const {
  constexpr int kNoSuchFolder = 3;
  constexpr int kNoSuchFile = 4;
  const std::string status = "(status ?code:? |CopyURL failed: |Error:? |RESPONSE )";
  const char* check_keys = "get the server's keys with ssh-keyscan, check them, and add them to ~/.ssh/known_hosts";
  if (!outcome_->ending.is_known) throw internal_error(message);
  if (outcome_->is_program_missing()) {
    throw setup_error("bad-installation"_code, "a remote file needs the program rclone, which is not on the PATH",
                      "install it, as with apt-get install rclone, or see https://rclone.org/install/");
  }
  throw_if_too_old();
  if (says("knownhosts: key mismatch|no common algorithm for host key|no authorities for hostname")) {
    throw setup_error("wrong-host-key"_code, message, check_keys);
  }
  if (says("knownhosts: |known_hosts")) throw setup_error("store-refused"_code, message, check_keys);
  if (says(status + "40[13]|unable to authenticate|too many authentication failures|private key file|ssh.agent|no "
                    "valid providers|(refresh cached|find default) credentials")) {
    throw setup_error("login-refused"_code, message, "check the credentials, and what they allow");
  }
  if (says("x509: |didn't find section|: permission denied|HTTP response to HTTPS|unsupported protocol scheme")) {
    throw setup_error("store-refused"_code, message);
  }
  if (says("no space left on device|file too large")) throw Failure(ErrorKind::Internal, "system-error"_code, message);
  const int exit = outcome_->ending.status;
  if (exit == kNoSuchFolder || exit == kNoSuchFile || says(status + "(404|410)")) throw NoMatch(message);
}

}  // namespace upsert
