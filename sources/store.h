// A remote store's objects: listing, fetching, storing and removing them. Paths are as in RemoteName::path, and a
// folder's is empty or ends in a slash. Every member throws as `run_rclone` does.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/file.h"
#include "sources/rclone.h"
#include "sources/ssh_login.h"
#include "sources/store_config.h"

namespace upsert {

struct StoredObject {
  std::string path;
  bool is_folder = false;
  std::int64_t size = 0;  ///< Negative if it is not known.
  double modified = 0;    ///< In seconds since 1970.
  std::string checksum;   ///< Empty if the listing has none.
};

class Store {
 public:
  explicit Store(const std::string& name);

  const RemoteName& name() const { return name_; }

  /// The file at `path`, if there is one.
  std::optional<StoredObject> find(const std::string& path) const;
  /// Call it before concluding from `find` that there is no file at `path`: for a bucket, rclone also says so if its
  /// request has failed. Throws unless the store confirms it.
  void confirm_missing(const std::string& path) const;
  /// All that lies in `folder`, down to `depth` if that is given. Empty if there is no such folder, but a missing
  /// bucket is ErrorKind::Setup.
  std::vector<StoredObject> list(const std::string& folder, std::optional<std::size_t> depth = std::nullopt) const;

  /// Copies the files at `paths`, which all lie below `folder`, to the same places below `local`. One that has gone is
  /// left out in silence.
  void fetch(const std::string& folder, std::span<const std::string> paths, const std::filesystem::path& local) const;

  /// The contents of the small files at `paths`, which all lie below `folder`, one after another in any order.
  std::string read(const std::string& folder, std::span<const std::string> paths) const;

  /// Makes or replaces the object at `path`.
  void store(const File& file, const std::string& path) const;
  /// Makes or replaces an object below `folder` for each file below `local`.
  void store_all(const std::filesystem::path& local, const std::string& folder) const;
  /// Removes the files at `paths`, which all lie below `folder`.
  void remove(const std::string& folder, std::span<const std::string> paths) const;

 private:
  RcloneCall call(std::string_view verb, const std::string& path, std::vector<std::string> arguments) const;
  std::string run(const RcloneCall& call) const;
  std::vector<StoredObject> describe(RcloneCall listing, const std::string& folder) const;
  bool has_buckets() const;
  void require_bucket_of(const std::string& folder) const;

  RemoteName name_;
  StoreConfig config_;
  mutable std::optional<SshLogin> ssh_login_;  ///< Later calls start with the way that has worked.
};

/// The folder that holds the file at `path`.
inline std::string folder_of_object(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

}  // namespace upsert
