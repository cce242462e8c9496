#include "sources/rclone.h"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <regex>

#include "core/base/cancellation.h"
#include "core/base/child_process.h"
#include "core/base/text.h"
#include "sources/source.h"

namespace upsert {
namespace {

constexpr std::array kSecondsBetweenTries{0.3, 1.5};
constexpr int kProgramNotFound = 127;

/// Secrets are kept in memory, and never reach a disk.
File private_file_of(std::string_view text) {
  File file = file_in_memory();
  file.write_at(0, text);
  return file;
}

/// The arguments of env(1), which finds rclone on the PATH.
std::vector<std::string> command_for(const RcloneCall& call) {
  // Some versions of rclone fail if AWS_CA_BUNDLE is set. Its own flag does the same job.
  std::vector<std::string> command{"-u", "AWS_CA_BUNDLE", "rclone"};
  command.insert(command.end(), call.arguments.begin(), call.arguments.end());
  if (const char* bundle = std::getenv("AWS_CA_BUNDLE");
      bundle != nullptr && *bundle != '\0' && call.config.value_or("").find("\ntype = s3\n") != std::string::npos) {
    command.push_back(fmt::format("--ca-cert={}", bundle));
  }
  if (call.config) command.emplace_back("--config=/dev/fd/3");
  command.insert(command.end(), {"--retries=1", "--low-level-retries=3", "--contimeout=20s", "--timeout=2m",
                                 "--ask-password=false", "--dry-run=false", "--progress=false"});
  return command;
}

/// Reads until the other end is closed, and keeps only the end.
std::string read_complaints(const File& channel) {
  constexpr std::size_t kMostKept = 8192;
  std::string text;
  std::array<char, kMostKept> piece{};
  for (ssize_t count = 1; count != 0;) {
    current_cancellation().wait_for(channel, POLLIN);
    count = ::read(channel.descriptor(), piece.data(), piece.size());
    if (count < 0 && errno != EINTR) throw_errno("read " + channel.name());
    if (count > 0) text.append(piece.data(), static_cast<std::size_t>(count));
    if (text.size() > kMostKept) text.erase(0, text.find('\n', text.size() - kMostKept));
  }
  return text;
}

struct RcloneOutcome {
  ChildProcess::Ending ending;
  std::string printed;
  std::string complaints;
};

RcloneOutcome run_once(const RcloneCall& call) {
  const File input = call.input_file != nullptr ? call.input_file->duplicate("") : private_file_of(call.input);
  const File output = file_in_memory();
  const File config = private_file_of(call.config.value_or(""));
  auto [complaints, childs_end] = make_channel("the channel from rclone");
  ChildProcess child("/usr/bin/env", command_for(call),
                     std::array{input.descriptor(), output.descriptor(), childs_end.descriptor(), config.descriptor()});
  {
    const File closed = std::move(childs_end);
  }
  RcloneOutcome outcome{.complaints = read_complaints(complaints)};
  outcome.ending = child.wait();
  throw_if_cancelled();  // A signal to the whole process group also ends rclone.
  outcome.printed.resize(output.size());
  output.read_at(0, outcome.printed);
  return outcome;
}

/// rclone's last message, without its time and level. Any URL loses its query and its login, since a redirect may have
/// led to a signed one.
std::string last_complaint(const RcloneOutcome& outcome) {
  constexpr std::size_t kLongest = 1000;
  static const std::regex start(R"((^|\n)\d{4}/\d\d/\d\d [\d:.]+ ([A-Z]+ *: )?(Failed to [^:]*(last error was)?: )?)");
  std::string text = outcome.complaints;
  for (std::sregex_iterator each(outcome.complaints.begin(), outcome.complaints.end(), start), end; each != end;
       ++each) {
    text = each->suffix();
  }
  text = std::regex_replace(text.substr(0, kLongest), std::regex(R"(\?[^\s"]*)"), "");
  text = std::regex_replace(text, std::regex(R"(://[^\s"/]*@)"), "://");
  text = std::regex_replace(text, std::regex(R"(Failed to create file system for "[^"]*": |not all URLs copied \w+: )"),
                            "");
  text = std::regex_replace(text, std::regex(R"(\s+)"), " ");
  return trim(text).empty() ? "rclone " + outcome.ending.describe() : printable(trim(text));
}

/// Returns only if the failure may pass.
void throw_if_lasting(const std::string& message, const RcloneOutcome& outcome) {
  const auto says = [&](const std::string& pattern) {
    return std::regex_search(outcome.complaints, std::regex(pattern, std::regex::icase));
  };
  const std::string status = "(status ?code:? |CopyURL failed: |Error:? |RESPONSE )";
  if (outcome.ending.status == kProgramNotFound) {
    throw setup_error("bad-installation"_code, "a remote file needs the program rclone, which is not on the PATH",
                      "install it, as with apt-get install rclone, or see https://rclone.org/install/");
  }
  if (says("unknown flag: --urls")) {
    throw setup_error("bad-installation"_code,
                      "this rclone could take a URL's query or password only where other users can see it",
                      "install rclone 1.72 or later: see https://rclone.org/install/");
  }
  if (says("knownhosts: |known_hosts")) {
    throw setup_error("store-refused"_code, message,
                      "get the server's keys with ssh-keyscan, check them, and add them to ~/.ssh/known_hosts");
  }
  if (says(status + "40[13]|unable to authenticate|no valid providers|(refresh cached|find default) credentials")) {
    throw setup_error("store-refused"_code, message, "check the credentials, and what they allow");
  }
  if (says("x509: |didn't find section|: permission denied|private key file|ssh-agent")) {
    throw setup_error("store-refused"_code, message);
  }
  if (says("no space left on device|file too large")) throw Failure(ErrorKind::Internal, "system-error"_code, message);
  constexpr int kNoSuchFolder = 3;
  constexpr int kNoSuchFile = 4;
  if (outcome.ending.status == kNoSuchFolder || outcome.ending.status == kNoSuchFile || says(status + "(404|410)")) {
    throw NoMatch(message);
  }
}

}  // namespace

std::string run_rclone(const RcloneCall& call) {
  for (std::size_t tries = 0;; ++tries) {
    RcloneOutcome outcome = run_once(call);
    if (outcome.ending.is_clean()) return std::move(outcome.printed);
    const std::string message = fmt::format("cannot {}: {}", call.action, last_complaint(outcome));
    throw_if_lasting(message, outcome);
    if (tries == kSecondsBetweenTries.size())
      throw Failure(ErrorKind::NotReady, "store-unreachable"_code, message, "try again later");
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
