// The names of remote files, and keeping their secrets out of sight.
#pragma once

#include <string>
#include <string_view>

namespace upsert {

/// Whether `name` is a URL of any scheme, or starts with `rclone:`.
bool is_remote(std::string_view name);

/// `SCHEME://USER:PASSWORD@HOST/PATH?QUERY`, or `rclone:HOST:PATH`. Only an HTTP URL has a query.
struct RemoteName {
  /// `name` must be remote. Nothing is decoded. A password may hold any character, as long as it is clear where the
  /// host starts. If it is not, all members but the scheme are empty.
  static RemoteName parse(std::string_view name);

  bool is_http() const { return scheme == "http" || scheme == "https"; }
  /// Throws a Failure of kind Setup if the name has no host, or none that can be told from a password.
  void require_host() const;
  /// `host` without its port, and the port, which may be empty.
  std::string host_name() const;
  std::string port() const;

  /// All that comes before `path`, without secrets.
  std::string shown_root() const;
  std::string shown() const { return shown_root() + path; }

  /// An HTTP URL with its secrets, in which every character that needs it is percent-encoded.
  std::string encoded_root() const;
  std::string encoded() const;

  std::string scheme;
  std::string user;
  std::string password;
  std::string host;  ///< With its port. For a store, the bucket or the container.
  std::string path;  ///< Without the slash that follows the host.
  std::string query;
  std::size_t path_start = 0;  ///< Where `path` lies in the name.
};

/// `name` without a password, a token or a query. A local path comes back as it is.
std::string shown_name(const std::string& name);

}  // namespace upsert
