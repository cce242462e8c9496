#include "dialects/sqlite/database_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "core/base/problem.h"
#include "core/base/text.h"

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

/// Removes the start of SQLAlchemy's `sqlite:///PATH` or of SQLite's own `file:PATH`. Returns whether it was the
/// latter.
bool remove_scheme(std::string_view& url) {
  const auto remove = [&](std::string_view prefix) {
    const bool is_there = url.starts_with(prefix);
    if (is_there) url.remove_prefix(prefix.size());
    return is_there;
  };
  remove("sqlite:///");
  if (!remove("file:")) return false;
  if (url.starts_with("///") || url.starts_with("//localhost/")) url.remove_prefix(url.find('/', 2));
  return true;
}

bool starts_with_scheme(std::string_view url) {
  const std::size_t end = url.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+");
  return end > 0 && end < url.size() && url[end] == ':' && !is_digit(url.front());
}

}  // namespace

std::optional<std::string> path_in_url(std::string_view url) {
  std::string_view path = url;
  const bool is_uri = remove_scheme(path);
  const bool is_url = path.size() < url.size();
  const std::size_t mark = std::min(path.find('?'), path.size());
  const std::string_view query = is_url || path.find('=', mark) != std::string_view::npos ? path.substr(mark) : "";
  path.remove_suffix(query.size());
  const auto has = [&](std::string_view parameter) { return query.find(parameter) != std::string_view::npos; };

  if (path == ":memory:" || path == "sqlite://" || path == "sqlite::memory:" || path == "sqlite://:memory:" ||
      (is_url && path.empty()) || has("mode=memory") || has("vfs=memdb")) {
    throw setup_error("bad-database-name"_code,
                      "a database in memory cannot be used, because only the process that made it can see it",
                      "give the path of a file, which may be a temporary one");
  }
  if (path.empty() || path.find("://") != std::string_view::npos ||
      (is_uri ? path.starts_with("//") : !is_url && starts_with_scheme(path))) {
    return std::nullopt;
  }
  if (!query.empty()) {
    throw setup_error("bad-database-name"_code,
                      fmt::format("the name of database \"{}\" has parameters, which would have no effect", path),
                      "leave out the ? and all after it; `wait` sets how long to wait for a lock"_msg);
  }
  if (is_uri && path.find_first_of("%#") != std::string_view::npos) {
    throw setup_error("bad-database-name"_code, "the database's file: URL has escapes or a fragment",
                      "give the plain path");
  }
  return std::string(path);
}

DatabaseFile::DatabaseFile(std::string path, const ConnectionSettings& settings) : path_(std::move(path)) {
  if (::access(path_.c_str(), F_OK) == 0 || errno != ENOENT) {
    if (::access(path_.c_str(), W_OK) == 0 || !lacks_its_wal(path_)) return;
    if (settings.intent != Intent::Read) {
      throw setup_error("no-permission"_code, fmt::format("database \"{}\" is read-only", path_),
                        "a load must be able to write the file and its folder");
    }
    unchanged_since_ = fs::last_write_time(path_);
    return;
  }
  if (!settings.create) {
    throw setup_error("no-database"_code, fmt::format("there is no database \"{}\"", path_),
                      offer({"create"}, "check its name; a load makes it if given {}"));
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
  throw Failure(ErrorKind::NotReady, "other-writer"_code,
                fmt::format("database \"{}\" was written to while it was being read", path_),
                "try again, or read it as a user who may write to it, and so can take part in its locks");
}

}  // namespace upsert::sqlite
