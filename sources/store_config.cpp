#include "sources/store_config.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <regex>

#include "core/base/problem.h"
#include "sources/helper_program.h"
#include "sources/hive.h"
#include "sources/rclone.h"

namespace upsert {
namespace {

using Flags = std::vector<std::string>;
using StoreSettings = std::map<std::string_view, std::string>;

// The ETags of a bucket that is encrypted with KMS look like MD5s and are not, so rclone must not compare them. Sizes
// are still compared, and the server still checks the MD5 of an upload.
StoreSettings s3_settings(Flags& flags) {
  flags.insert(flags.end(), {"--ignore-checksum", "--s3-use-multipart-etag=false"});
  if (const std::string bundle = from_environment({"AWS_CA_BUNDLE"}); !bundle.empty())
    flags.push_back("--ca-cert=" + bundle);
  const std::string endpoint = from_environment({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
  return {{"type", "s3"},         {"provider", endpoint.empty() ? "AWS" : "Other"},
          {"endpoint", endpoint}, {"region", from_environment({"AWS_REGION", "AWS_DEFAULT_REGION"})},
          {"env_auth", "true"},   {"no_check_bucket", "true"}};
}

// Given the file of GOOGLE_APPLICATION_CREDENTIALS by name, rclone would take it only if it is a service account's.
StoreSettings gcs_settings(Flags& /*flags*/) {
  return {{"type", "google cloud storage"},
          {"env_auth", "true"},
          {"bucket_policy_only", "true"},
          {"no_check_bucket", "true"}};
}

StoreSettings azure_settings(Flags& flags) {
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
    settings.insert({{"account", account}, {"key", key}});
    if (key.empty())
      flags.emplace_back("--azureblob-env-auth");  // An old rclone refuses a flag, but ignores a setting.
  }
  return settings;
}

StoreSettings sftp_settings(const RemoteName& name) {
  // Left to itself, rclone would trust any server, and would try to run commands on it.
  StoreSettings settings{{"type", "sftp"},
                         {"host", name.host_name()},
                         {"port", name.port()},
                         {"user", percent_decoded(name.user)},
                         {"known_hosts_file", from_environment({"HOME"}) + "/.ssh/known_hosts"},
                         {"shell_type", "none"},
                         {"disable_hashcheck", "true"}};
  if (!name.password.empty()) {  // rclone takes a password only in its own encoding.
    const std::string obscured = run_rclone({"use the password", {"obscure", "-"}, "", percent_decoded(name.password)});
    settings["pass"] = obscured.substr(0, obscured.find('\n'));
  }
  return settings;
}

StoreSettings settings_of(const RemoteName& name, Flags& flags) {
  name.require_host();
  if (name.scheme == "sftp") return sftp_settings(name);
  if (name.is_http()) return {{"type", "http"}, {"url", name.encoded_root()}};
  const std::map<std::string, StoreSettings (*)(Flags&)> buckets{
      {"s3", s3_settings}, {"gs", gcs_settings}, {"az", azure_settings}};
  if (!buckets.contains(name.scheme)) {
    throw setup_error("bad-remote-name"_code, fmt::format("\"{}\" is of no known kind", name.shown()),
                      "use https://, s3://, gs://, az://, sftp://, or rclone:NAME:PATH for any other store");
  }
  if (!name.user.empty() || !name.password.empty()) {
    throw setup_error("bad-remote-name"_code, fmt::format("\"{}\" takes no login in its name", name.shown()),
                      "put the credentials into the environment");
  }
  return buckets.at(name.scheme)(flags);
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
  Flags flags;
  for (const auto& [key, value] : settings_of(name, flags)) {
    if (std::ranges::any_of(value, [](unsigned char c) { return c < ' '; })) {
      throw setup_error("bad-remote-name"_code,
                        fmt::format("the {} for {}:// has a control character", key, name.scheme));
    }
    if (!value.empty()) text += fmt::format("{} = {}\n", key, value);
  }
  const bool has_buckets = name.scheme != "sftp" && !name.is_http();
  return {text, flags, has_buckets ? fmt::format("upsert:{}/", name.host) : "upsert:", has_buckets,
          name.scheme == "sftp"};
}

std::string StoreConfig::address_of(const std::string& path) const {
  if (!has_home) return root + path;
  return root + (path.starts_with("~/") ? path.substr(2) : '/' + path);
}

}  // namespace upsert
