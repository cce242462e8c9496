// The marks by which other programs say that a folder's files are not simply its data.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "sources/part.h"

namespace upsert {

/// What the checks need to know of a disk, a store or an archive. A folder's path is empty or ends in a slash.
class FolderTree {
 public:
  virtual ~FolderTree() = default;

  /// A subfolder's name ends in a slash.
  virtual std::set<std::string> names_in(const std::string& folder) = 0;
  /// When the file, or anything in the folder, was last written, in seconds since 1970. Empty if it is missing.
  virtual std::optional<double> modified(const std::string& path) = 0;
  /// The contents of these small files of one folder, one after another.
  virtual std::string read(std::span<const std::string> paths) = 0;
};

/// The names in each folder of the tree that has these `paths`. A path that ends in a slash is a folder.
std::map<std::string, std::set<std::string>> names_by_folder(std::span<const std::string> paths);

/// Finds the success markers of the `entries` that `name` has picked. Unless it is the name of one file, it also checks
/// their folders. Throws a Failure of kind Setup if any entry is part of a table that keeps dead files, as Delta's do,
/// and of kind NotReady if a program is still writing to a folder that the name reaches. Messages show `root` before a
/// path.
void read_folder_marks(const std::string& name, std::span<Entry> entries, FolderTree& tree, std::string_view root);

}  // namespace upsert
