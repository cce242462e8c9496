// Replacing any number of a folder's partitions, each in one step, and none before all are written.
#pragma once

#include <filesystem>
#include <string>

#include "core/base/file.h"

namespace upsert {

/// A hidden folder inside the export's root, where each partition's one file waits under the partition's name. Readers
/// of the root skip hidden folders. The destructor removes the folder; after a kill, the next export to that root does.
/// Several exports may use one root at once.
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
  File lock_;  ///< Locked, to tell other exports that this folder is still in use.
};

}  // namespace upsert
