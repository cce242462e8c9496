// The folder of `--state`. It holds:
//
//     version      the format's number; the service that uses the folder holds a lock on this file
//     runs.lock    locked until that service and all its runs have ended
//     ID.json      a KeptRun, replaced whole whenever the run's outcome changes
//     ID.changes   the changes file that the run wrote
//     ID.listing   an index of those changes, and its rejects and problems
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "apps/service/run_result.h"
#include "core/base/file.h"

namespace upsert {

class StateFolder {
 public:
  static constexpr int kVersion = 2;

  /// Makes the folder if it is missing, and waits for any run that a killed service has left behind. Throws a Failure
  /// if the folder is of a later version, holds other things, or is in use by another service.
  explicit StateFolder(const std::string& path);

  const std::filesystem::path& path() const { return path_; }
  /// A run's process must hold this open, so that the next service waits for its outcome.
  const File& runs_lock() const { return runs_lock_; }

  /// Newest first. Throws a Failure if one is damaged, since without it a preview could be committed twice.
  std::vector<KeptRun> read_runs() const;
  void remove_run(const std::string& id) const;

  /// `ending` is `kChanges` or `kListing`.
  std::filesystem::path path_of(const std::string& id, std::string_view ending) const;
  /// Removes what a killed service has left half done: all changes and listings but those of `ids`.
  void remove_files_except(const std::set<std::string>& ids) const;

  static constexpr std::string_view kChanges = ".changes";
  static constexpr std::string_view kListing = ".listing";

 private:
  std::filesystem::path path_;
  File version_;
  File runs_lock_;
};

/// Puts `run` on disk in the state folder at `folder`, in place of what was known of it.
void save_run(const std::filesystem::path& folder, const KeptRun& run);

/// Opens a file that only its owner may read, with open(2)'s `flags`, or throws a Failure.
File open_private_file(const std::filesystem::path& path, int flags);

/// All the bytes of `file`.
std::string contents_of(const File& file);

}  // namespace upsert
