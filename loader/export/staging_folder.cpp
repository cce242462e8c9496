#include "loader/export/staging_folder.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "core/base/problem.h"
#include "sources/output_file.h"

namespace upsert {
namespace {

namespace fs = std::filesystem;

fs::path provided(const fs::path& root) {
  std::error_code ignored;  // If this fails, making a folder inside it reports the error.
  fs::create_directories(root, ignored);
  return root;
}

bool holds_nothing_but(const fs::path& folder, const std::string& file_name) {
  return std::ranges::all_of(fs::directory_iterator(folder), [&](const fs::directory_entry& entry) {
    return entry.path().filename() == file_name && !entry.is_directory();
  });
}

}  // namespace

StagingFolder::StagingFolder(const fs::path& root) : root_(root), folder_(provided(root), ".upsert-staging-") {
  // Some readers list every folder before they pass over the hidden ones.
  std::error_code ignored;
  fs::permissions(folder_.path(), fs::status(root_).permissions(), ignored);
}

void StagingFolder::publish(const std::string& file_name) const {
  for (const fs::path& waiting : fs::directory_iterator(folder_.path())) {
    try {
      replace(waiting.filename(), file_name);
    } catch (const fs::filesystem_error& error) {
      throw Failure(
          ErrorKind::Internal, "cannot-write"_code,
          fmt::format("cannot replace \"{}\": {}", (root_ / waiting.filename()).string(), error.code().message()),
          "each partition is whole, but some may be new and others old until an export succeeds");
    }
  }
  sync_folder(root_);
}

void StagingFolder::replace(const fs::path& partition, const std::string& file_name) const {
  const fs::path folder = root_ / partition;
  fs::create_directory(folder);
  if (holds_nothing_but(folder, file_name)) {
    fs::rename(path_for(partition), folder / file_name);
    sync_folder(folder);
    return;
  }
  // Files with other names must disappear in the same atomic step. That needs an exchange of folders, which some file
  // systems, such as NFS, lack.
  const fs::path spare = folder_.path() / "spare";
  fs::create_directory(spare, folder);
  fs::rename(path_for(partition), spare / file_name);
  sync_folder(spare);
  if (::renameat2(AT_FDCWD, spare.c_str(), AT_FDCWD, folder.c_str(), RENAME_EXCHANGE) != 0) {
    throw fs::filesystem_error("exchange", {errno, std::system_category()});
  }
  sync_folder(root_);
  fs::remove_all(spare);
}

}  // namespace upsert
