#include "dialects/sqlite/database_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "core/base/problem.h"

namespace upsert::sqlite {
namespace {

namespace fs = std::filesystem;

/// Whether the database is in WAL mode, and no connection has it open.
bool lacks_its_wal(const std::string& path) {
  constexpr std::streamoff kWriteVersionOffset = 18;
  constexpr int kWalVersion = 2;
  std::error_code absent;
  return std::ifstream(path).seekg(kWriteVersionOffset).get() == kWalVersion &&
         !fs::exists(fs::canonical(path, absent).string() + "-wal", absent);
}

}  // namespace

DatabaseFile::DatabaseFile(std::string path, const ConnectionSettings& settings) : path_(std::move(path)) {
  if (::access(path_.c_str(), F_OK) == 0 || errno != ENOENT) {
    if (::access(path_.c_str(), W_OK) == 0 || !lacks_its_wal(path_)) return;
    if (settings.intent != Intent::Read) {
      throw Failure(ErrorKind::Setup, fmt::format("database \"{}\" is read-only", path_),
                    "a load must be able to write the file and its folder");
    }
    unchanged_since_ = fs::last_write_time(path_);
    return;
  }
  if (!settings.create) {
    throw Failure(ErrorKind::Setup, fmt::format("there is no database \"{}\"", path_),
                  "check `db`; a load makes it if given `create`"_msg);
  }
  const fs::path folder = fs::absolute(path_).parent_path();
  if (settings.intent != Intent::Read && ::access(folder.c_str(), W_OK) != 0) {
    throw_errno(fmt::format("create database \"{}\"", path_), ErrorKind::Setup);
  }
  is_new_ = true;
  if (settings.intent != Intent::Commit) path_.clear();
}

DatabaseFile::~DatabaseFile() {
  std::error_code ignored;
  // A journal means that another run is about to fill the file.
  if (is_new_ && fs::file_size(path_, ignored) == 0 && !fs::exists(path_ + "-journal", ignored)) {
    fs::remove(path_, ignored);
  }
}

void DatabaseFile::check_unchanged() const {
  if (!unchanged_since_ || fs::last_write_time(path_) == *unchanged_since_) return;
  throw Failure(ErrorKind::NotReady, fmt::format("database \"{}\" was written to while it was being read", path_),
                "try again, or read it as a user who may write to it, and so can take part in its locks");
}

}  // namespace upsert::sqlite
