// Replacing any number of a folder's partitions, each in one step, and none before all are written.
#pragma once

#include <filesystem>
#include <string>

#include "core/base/file.h"

namespace upsert {

/// A hidden folder inside the root, where each partition's one file waits under the partition's name. Readers of the
/// root pass over it. It goes with this object or, after a kill, when the next one is made in that root.
/// Several may be at work in one root.
class StagingFolder {
 public:
  /// Makes `root` if it is missing. Throws a Failure of kind Setup if it cannot be written.
  explicit StagingFolder(std::filesystem::path root);
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;
  ~StagingFolder();

  /// Where the file of `partition` is to be written.
  std::filesystem::path path_for(const std::string& partition) const { return path_ / partition; }

  /// Makes each waiting file, as `file_name`, the whole content of its partition's folder.
  void publish(const std::string& file_name) const;

 private:
  File claim();
  void replace(const std::filesystem::path& partition, const std::string& file_name) const;

  std::filesystem::path root_;
  std::filesystem::path path_;
  File lock_;  ///< Tells other exports that this one is alive.
};

}  // namespace upsert
