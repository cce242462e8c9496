// Managing a SQLite database's file, so that a run leaves no stray files behind.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "dialects/common/settings.h"

namespace upsert::sqlite {

/// The path of the file that `url` names, or nothing if it is no name of a SQLite database. Throws a Failure for a
/// database in memory, and for a URL with parameters, which would otherwise be ignored or end up in a file's name.
std::optional<std::string> path_in_url(std::string_view url);

/// If the run created the file and committed nothing to it, the destructor removes the file.
class DatabaseFile {
 public:
  /// Throws a Failure if the file is missing and may not be created, or must be written and cannot be.
  DatabaseFile(std::string path, const ConnectionSettings& settings);
  DatabaseFile(const DatabaseFile&) = delete;
  DatabaseFile& operator=(const DatabaseFile&) = delete;
  ~DatabaseFile();

  /// Empty if a preview only pretends to make the file.
  const std::string& path() const { return path_; }
  bool is_new() const { return is_new_; }

  /// The URI parameters with which to open the file. Reading a database in WAL mode creates its `-wal` and `-shm`
  /// files. A user without write access could not remove those files, and they would lock the owner out. Such a user
  /// therefore opens the database as immutable.
  std::string_view parameters() const { return unchanged_since_ ? "immutable=1" : ""; }

  /// Throws a Failure if a file that was opened as immutable has since been written to.
  void check_unchanged() const;

 private:
  std::string path_;
  bool is_new_ = false;
  std::optional<std::filesystem::file_time_type> unchanged_since_;
};

}  // namespace upsert::sqlite
