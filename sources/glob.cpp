#include "sources/local_files.h"

#include <fmt/format.h>
#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>

#include "core/base/problem.h"
#include "sources/paths.h"

namespace upsert {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> match(const std::string& pattern) {
  const auto is_unreadable = [](const char* /*folder*/, int error) {
    return error == ENOENT || error == ENOTDIR ? 0 : 1;
  };
  glob_t found{};
  const int result = ::glob(pattern.c_str(), GLOB_NOSORT, is_unreadable, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  // A sync would delete the rows of the files that it cannot see.
  if (result == GLOB_ABORTED)
    throw setup_error("system-error"_code, fmt::format("cannot read a folder of \"{}\"", pattern));
  return paths;
}

/// The path that `pattern` matches, or an empty one if there is not exactly one.
std::string match_one(const std::string& pattern) {
  const std::vector<std::string> paths = match(pattern);
  return paths.size() == 1 ? paths.front() : "";
}

/// Adds the matches of `pattern`, in which each `**` is a whole part of the path. `ancestors` are the real paths of the
/// folders that a `**` has entered on the way here, into which a link must not lead again.
void add_matches(const std::string& pattern, std::set<fs::path> ancestors, std::set<std::string>& paths) {
  const std::size_t stars = pattern.starts_with("**/") ? 0 : pattern.find("/**/");
  if (stars == std::string::npos) {
    for (std::string& path : match(pattern)) paths.insert(std::move(path));
    return;
  }
  const std::string above = pattern.substr(0, pattern.starts_with("**/") ? 0 : stars + 1);
  const std::string below = pattern.substr(above.size() + 3);
  std::error_code missing;
  if (!ancestors.insert(fs::canonical(above.empty() ? "." : match_one(above), missing)).second) return;
  add_matches(above + below, {}, paths);
  for (const std::string& folder : match(above + "*")) {
    if (fs::is_directory(folder, missing)) add_matches(escape_glob(folder) + "/**/" + below, ancestors, paths);
  }
}

}  // namespace

std::string escape_glob(std::string_view path) {
  std::string escaped;
  for (const char c : path) {
    if (c == '*' || c == '?' || c == '[' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::vector<std::string> expand_glob(const std::string& name) {
  if (!is_glob(name) || ::access(name.c_str(), F_OK) == 0) return {name};
  const std::string pattern = with_whole_double_stars(name);
  std::set<std::string> paths;
  add_matches(pattern, {}, paths);
  if (pattern.find("**/") != std::string::npos) {  // Drop folders, whose files are already among the matches.
    std::erase_if(paths, [](const std::string& path) {
      std::error_code dangling;
      return fs::is_directory(path, dangling);
    });
  }
  std::vector<std::string> sorted(paths.begin(), paths.end());
  std::ranges::sort(sorted, is_naturally_before);
  return sorted;
}

}  // namespace upsert
