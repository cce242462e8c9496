// How rclone reaches each kind of store. Credentials and endpoints come from where the store's own tools find them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sources/remote_name.h"

namespace upsert {

struct StoreConfig {
  /// Throws a Failure of kind Setup for an unknown scheme or a malformed name.
  static StoreConfig of(const RemoteName& name);

  /// What rclone calls the store's `path`.
  std::string address_of(const std::string& path) const;

  std::optional<std::string> text;  ///< Of a configuration file. Empty for a remote from the user's own.
  std::vector<std::string> flags;   ///< For every call.
  std::string root;
  bool is_bucket = false;  ///< Then a listing gives each object's checksum at no cost.
  bool has_home = false;   ///< A path starts at the root, unless it starts with `~/`.
};

}  // namespace upsert
