#include "sources/ssh_login.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <string_view>

#include "sources/helper_program.h"
#include "sources/hive.h"

namespace upsert {
namespace {

/// The first is rclone's own choice. Whichever key the server then shows must be in known_hosts.
constexpr std::array<std::string_view, 6> kHostKeyTypes{"",
                                                        "ssh-ed25519",
                                                        "rsa-sha2-512 rsa-sha2-256 ssh-rsa",
                                                        "ecdsa-sha2-nistp256",
                                                        "ecdsa-sha2-nistp384",
                                                        "ecdsa-sha2-nistp521"};

bool is_readable(const std::string& path) { return ::access(path.c_str(), R_OK) == 0; }

/// The key files that the user's configuration names for `server`. `ssh -G` prints its settings without connecting.
std::vector<std::string> configured_key_files(const RemoteName& server, const std::string& home) {
  constexpr std::string_view kSetting = "identityfile ";
  const std::string config = home + "/.ssh/config";
  if (!is_readable(config)) return {};
  const std::string user = server.user.empty() ? "" : percent_decoded(server.user) + '@';
  std::istringstream lines(
      run_helper({"ssh", "-G", "-F", config, "--", user + server.host_name()}, private_file_of("")).printed);
  std::vector<std::string> files;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(kSetting)) continue;
    line.erase(0, kSetting.size());
    files.push_back(line.starts_with("~/") ? home + line.substr(1) : line);
  }
  return files;
}

}  // namespace

SshLogin::SshLogin(const RemoteName& server) {
  if (server.password.empty() && from_environment({"RCLONE_SFTP_PASS"}).empty()) {
    if (!from_environment({"SSH_AUTH_SOCK"}).empty()) key_files_.emplace_back();
    const std::string home = from_environment({"HOME"});
    std::vector<std::string> files = configured_key_files(server, home);
    for (const char* name : {"id_ed25519", "id_ecdsa", "id_rsa"}) files.push_back(home + "/.ssh/" + name);
    for (const std::string& file : files) {
      if (is_readable(file) && std::ranges::count(key_files_, file) == 0) key_files_.push_back(file);
    }
  }
  if (key_files_.empty()) key_files_.emplace_back();
}

std::vector<std::string> SshLogin::flags() const {
  std::vector<std::string> flags;
  if (!key_files_[key_file_].empty()) flags.push_back("--sftp-key-file=" + key_files_[key_file_]);
  if (host_key_type_ > 0)
    flags.push_back("--sftp-host-key-algorithms=" + std::string(kHostKeyTypes.at(host_key_type_)));
  return flags;
}

void SshLogin::move_past(const Failure& failure) {
  if (failure.problem().code == "wrong-host-key"_code) {
    if (!first_mismatch_) first_mismatch_ = failure;
    if (host_key_type_ + 1 == kHostKeyTypes.size()) throw Failure(*first_mismatch_);
    ++host_key_type_;
  } else if (failure.problem().code == "login-refused"_code && key_file_ + 1 < key_files_.size()) {
    ++key_file_;
  } else {
    throw;
  }
}

}  // namespace upsert
