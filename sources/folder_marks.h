// The marks by which other programs say that a folder's files are not simply its data.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sources/part.h"

namespace upsert {

/// Gives the names in a folder, where a subfolder's ends in a slash. The folder's own path is empty or ends in one.
using FolderLister = std::function<std::vector<std::string>(const std::string& folder)>;

/// A lister for the tree that has these `paths`. A path that ends in a slash is a folder.
FolderLister lister_of(std::span<const std::string> paths);

/// Checks the folders from which `name` has picked `entries`, unless it is the name of one file. Throws a Failure of
/// kind Setup if any entry is part of a table that keeps dead files, as Delta's do, and of kind NotReady if Spark or
/// Hadoop is still writing to a folder that the name reaches. Messages show `root` before a path.
void check_folders(const std::string& name, std::span<const Entry> entries, const FolderLister& list,
                   std::string_view root);

}  // namespace upsert
