#include "sources/store_config.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <regex>

#include "core/base/problem.h"
#include "sources/hive.h"
#include "sources/rclone.h"

namespace upsert {
namespace {

using StoreSettings = std::map<std::string_view, std::string>;

/// The first of these environment variables that has a value.
std::string from_environment(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return value;
  }
  return {};
}

StoreSettings s3_settings() {
  const std::string endpoint = from_environment({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
  return {{"type", "s3"},         {"provider", endpoint.empty() ? "AWS" : "Other"},
          {"endpoint", endpoint}, {"region", from_environment({"AWS_REGION", "AWS_DEFAULT_REGION"})},
          {"env_auth", "true"},   {"no_check_bucket", "true"}};
}

StoreSettings gcs_settings() {
  return {{"type", "google cloud storage"},
          {"service_account_file", from_environment({"GOOGLE_APPLICATION_CREDENTIALS"})},
          {"env_auth", "true"},
          {"bucket_policy_only", "true"},
          {"no_check_bucket", "true"}};
}

StoreSettings azure_settings() {
  const std::string account = from_environment({"AZURE_STORAGE_ACCOUNT", "AZURE_STORAGE_ACCOUNT_NAME"});
  const std::string key = from_environment({"AZURE_STORAGE_KEY"});
  const std::string token = from_environment({"AZURE_STORAGE_SAS_TOKEN"});
  if (account.empty())
    throw setup_error("bad-remote-name"_code, "az:// needs the account's name", "set AZURE_STORAGE_ACCOUNT");
  StoreSettings settings{{"type", "azureblob"}, {"no_check_container", "true"}};
  if (key.empty() && !token.empty()) {
    settings["sas_url"] =
        fmt::format("https://{}.blob.core.windows.net/?{}", account, token.substr(token.starts_with('?') ? 1 : 0));
  } else {
    settings.insert({{"account", account}, {"key", key}, {"env_auth", key.empty() ? "true" : ""}});
  }
  return settings;
}

StoreSettings sftp_settings(const RemoteName& name) {
  const std::size_t colon = name.host.ends_with(']') ? std::string::npos : name.host.rfind(':');
  const std::string folder = from_environment({"HOME"}) + "/.ssh/";
  // Left to itself, rclone would trust any server, and would try to run commands on it.
  StoreSettings settings{{"type", "sftp"},
                         {"host", name.host.substr(0, colon)},
                         {"port", colon == std::string::npos ? "" : name.host.substr(colon + 1)},
                         {"user", percent_decoded(name.user)},
                         {"known_hosts_file", folder + "known_hosts"},
                         {"shell_type", "none"},
                         {"disable_hashcheck", "true"}};
  if (!name.password.empty()) {  // rclone takes a password only in its own encoding.
    const std::string obscured = run_rclone({"use the password", {"obscure", "-"}, "", percent_decoded(name.password)});
    settings["pass"] = obscured.substr(0, obscured.find('\n'));
  } else if (from_environment({"SSH_AUTH_SOCK", "RCLONE_SFTP_PASS"}).empty()) {
    for (const char* key : {"id_ed25519", "id_ecdsa", "id_rsa"}) {
      if (::access((folder + key).c_str(), R_OK) == 0) settings.try_emplace("key_file", folder + key);
    }
  }
  return settings;
}

StoreSettings settings_of(const RemoteName& name) {
  if (name.host.empty())
    throw setup_error("bad-remote-name"_code, fmt::format("\"{}\" names no host or bucket", name.shown()));
  if (name.scheme == "sftp") return sftp_settings(name);
  if (name.is_http()) {
    const std::string login = name.user.empty() ? "" : fmt::format("{}:{}@", name.user, name.password);
    return {{"type", "http"}, {"url", fmt::format("{}://{}{}/", name.scheme, login, name.host)}};
  }
  const std::map<std::string, StoreSettings (*)()> buckets{
      {"s3", s3_settings}, {"gs", gcs_settings}, {"az", azure_settings}};
  if (!buckets.contains(name.scheme)) {
    throw setup_error("bad-remote-name"_code, fmt::format("\"{}\" is of no known kind", name.shown()),
                      "use https://, s3://, gs://, az://, sftp://, or rclone:NAME:PATH for any other store");
  }
  if (!name.user.empty() || !name.password.empty()) {
    throw setup_error("bad-remote-name"_code, fmt::format("\"{}\" takes no login in its name", name.shown()),
                      "put the credentials into the environment");
  }
  return buckets.at(name.scheme)();
}

}  // namespace

StoreConfig StoreConfig::of(const RemoteName& name) {
  if (name.scheme == "rclone") {
    // Anything more could be a connection string, whose secrets would show on rclone's command line.
    if (!std::regex_match(name.host, std::regex(R"(\w[\w.+@ -]{0,200})"))) {
      throw setup_error("bad-remote-name"_code,
                        "rclone:NAME:PATH needs the name of a remote in rclone's configuration");
    }
    return {.root = name.host + ':'};
  }
  std::string text = "[upsert]\n";
  for (const auto& [key, value] : settings_of(name)) {
    if (std::ranges::any_of(value, [](unsigned char c) { return c < ' '; })) {
      throw setup_error("bad-remote-name"_code,
                        fmt::format("the {} for {}:// has a control character", key, name.scheme));
    }
    if (!value.empty()) text += fmt::format("{} = {}\n", key, value);
  }
  const bool has_buckets = name.scheme != "sftp" && !name.is_http();
  return {text, has_buckets ? fmt::format("upsert:{}/", name.host) : "upsert:", has_buckets, name.scheme == "sftp"};
}

std::string StoreConfig::address_of(const std::string& path) const {
  if (!has_home) return root + path;
  return root + (path.starts_with("~/") ? path.substr(2) : '/' + path);
}

}  // namespace upsert
