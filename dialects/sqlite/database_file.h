// The file of a SQLite database, and the traces that a run must not leave beside it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "dialects/common/settings.h"

namespace upsert::sqlite {

/// One that the run makes is removed again if nothing was committed to it.
class DatabaseFile {
 public:
  /// Throws a Failure if the file is missing and is not to be made, or cannot be written and is to be.
  DatabaseFile(std::string path, const ConnectionSettings& settings);
  DatabaseFile(const DatabaseFile&) = delete;
  DatabaseFile& operator=(const DatabaseFile&) = delete;
  ~DatabaseFile();

  /// Empty if a preview only pretends to make the file.
  const std::string& path() const { return path_; }
  bool is_new() const { return is_new_; }

  /// The parameters with which to open it. A reader of a database in WAL mode would make its `-wal` and `-shm` files.
  /// One who may not write could not remove them again, and they would lock the owner out. So such a reader takes the
  /// file to be immutable.
  std::string_view parameters() const { return unchanged_since_ ? "immutable=1" : ""; }

  /// Throws a Failure if a file that was taken to be immutable has been written to.
  void check_unchanged() const;

 private:
  std::string path_;
  bool is_new_ = false;
  std::optional<std::filesystem::file_time_type> unchanged_since_;
};

}  // namespace upsert::sqlite
