#include "sources/local_files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <regex>
#include <set>

#include "core/base/cancellation.h"
#include "core/base/problem.h"
#include "sources/folder_marks.h"
#include "sources/paths.h"

namespace upsert {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStandardInput = "-";

File copy_to_temporary_file(const File& pipe) {
  const File copy = File::temporary();
  std::vector<char> buffer(std::size_t{1} << 20U);
  // A larger pipe needs fewer context switches.
  ::fcntl(pipe.descriptor(), F_SETPIPE_SZ, static_cast<int>(buffer.size()));
  for (;;) {
    current_cancellation().wait_for(pipe, POLLIN);
    const ssize_t count = ::read(pipe.descriptor(), buffer.data(), buffer.size());
    if (count == 0) return copy.duplicate(pipe.name());
    if (count > 0) {
      copy.write({buffer.data(), static_cast<std::size_t>(count)});
    } else if (errno != EAGAIN && errno != EINTR) {
      throw_errno(fmt::format("read \"{}\"", pipe.name()), errno == EISDIR ? ErrorKind::Setup : ErrorKind::Internal);
    }
  }
}

File open_path(const std::string& path) {
  if (path != kStandardInput) return open_for_reading(path);
  File input(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), path);
  if (input.descriptor() < 0) throw_errno("open standard input", ErrorKind::Setup);
  return input;
}

/// Adds the files in and below `folder`, which ends in a slash. `ancestors` are the real paths of the folders above it,
/// into which a link must not lead again.
void add_files_below(const std::string& folder, std::set<fs::path> ancestors, std::vector<Entry>& entries) {
  const fs::path real = fs::canonical(folder);
  if (!ancestors.insert(real).second) return;
  for (const fs::directory_entry& found : fs::directory_iterator(folder)) {
    const std::string name = found.path().filename();
    if (is_left_out(name)) continue;
    if (found.is_directory()) {
      add_files_below(folder + name + '/', ancestors, entries);
    } else if (!found.is_other()) {
      entries.push_back({folder + name, found.is_symlink() ? fs::weakly_canonical(found) : real / name});
    }
  }
}

std::vector<Entry> list_folder(std::string folder) {
  if (!folder.ends_with('/')) folder += '/';
  std::vector<Entry> entries;
  try {
    add_files_below(folder, {}, entries);
  } catch (const fs::filesystem_error& error) {  // A sync would delete the rows of the files that it cannot see.
    throw setup_error("system-error"_code,
                      fmt::format("cannot read \"{}\": {}", error.path1().string(), error.code().message()));
  }
  std::ranges::sort(entries, is_naturally_before, &Entry::name);
  for (Entry& entry : entries) {
    entry.named_length = folder.size();
    entry.is_in_folder = true;
  }
  return entries;
}

std::vector<Entry> list_path(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (fs::is_directory(status)) return list_folder(path);
  return {{path, fs::canonical(path, error)}};
}

std::vector<Entry> list_matches(const std::string& pattern) {
  const std::string fixed = divide_glob(pattern).first;
  std::vector<Entry> entries;
  for (const std::string& path : expand_glob(pattern)) {
    std::size_t named_length = 0;
    for (auto folders = std::ranges::count(fixed, '/'); folders > 0; --folders) {
      named_length = path.find('/', named_length) + 1;
    }
    for (Entry& entry : list_path(path)) {
      if (entry.is_in_folder && is_left_out((fs::path(path) / "").parent_path().filename().string())) break;
      entry.named_length = named_length;
      if (!lies_in_leftover(entry)) entries.push_back(std::move(entry));
    }
  }
  return entries;
}

class Disk final : public FolderTree {
 public:
  std::set<std::string> names_in(const std::string& folder) override {
    std::set<std::string> names;
    std::error_code unreadable;  // If that matters, listing the files has failed already.
    for (const fs::directory_entry& found : fs::directory_iterator(folder.empty() ? "." : folder, unreadable)) {
      const bool is_folder = found.is_directory(unreadable);
      if (is_folder && found.is_symlink(unreadable) && !linked_.insert(fs::canonical(found, unreadable)).second)
        continue;
      names.insert(found.path().filename().string() + (is_folder ? "/" : ""));
    }
    return names;
  }

  std::optional<double> modified(const std::string& path) override {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) return std::nullopt;
    std::optional<double> latest =
        static_cast<double>(status.st_mtim.tv_sec) + static_cast<double>(status.st_mtim.tv_nsec) / 1e9;
    if (!path.ends_with('/')) return latest;
    for (const std::string& name : names_in(path)) latest = std::max(latest, modified(path + name));
    return latest;
  }

  std::string read(std::span<const std::string> paths) override {
    std::string text;
    for (const std::string& path : paths) {
      const File file = open_for_reading(path);
      std::string contents(file.size(), '\0');
      text.append(contents, 0, file.read_at(0, contents));
    }
    return text;
  }

 private:
  std::set<fs::path> linked_;  ///< A link to a folder is followed only once, since links can form a circle.
};

/// A mistyped URL would pass for a file that is yet to arrive, and its message would show its password.
[[noreturn]] void throw_no_match(const std::string& name, std::string message) {
  static const std::regex url_start(R"((^|[/\s"'])(https?|s?ftp|s3|gs|az):/|://)", std::regex::icase);
  if (!std::regex_search(name, url_start)) throw NoMatch(std::move(message));
  throw setup_error("bad-remote-name"_code, "a name looks like a URL, but does not start with SCHEME://",
                    "check its slashes, and that no space or quote comes before it");
}

class LocalFiles final : public Source {
 public:
  bool accepts(const std::string& /*name*/) const override { return true; }

  std::vector<Entry> list(const std::string& name, bool wants_versions) const override {
    if (name == kStandardInput) return {{name}};
    const bool is_missing = ::access(name.c_str(), F_OK) != 0 && errno == ENOENT;
    if (is_missing && !is_glob(name))
      throw_no_match(name, fmt::format("cannot open \"{}\": No such file or directory", name));
    std::vector<Entry> entries =
        is_glob(name) && ::access(name.c_str(), F_OK) != 0 ? list_matches(name) : list_path(name);
    Disk disk;
    read_folder_marks(name, entries, disk, "");
    for (Entry& entry : entries) {
      if (std::error_code gone; wants_versions && fs::is_regular_file(entry.name, gone))
        entry.modified = disk.modified(entry.name);
    }
    if (entries.empty()) throw_no_match(name, fmt::format("no file matches \"{}\"", name));
    return entries;
  }

  std::vector<Storage> open(const std::string& /*name*/, std::span<const Entry> entries, Stash& stash) const override {
    std::vector<Storage> storages;
    for (const Entry& entry : entries) {
      File file = open_path(entry.name);
      struct stat status{};
      const bool is_whole_file = ::fstat(file.descriptor(), &status) == 0 && S_ISREG(status.st_mode) &&
                                 ::lseek(file.descriptor(), 0, SEEK_CUR) == 0;
      const bool stays_open = !is_whole_file || entry.name == kStandardInput || stash.grant_descriptor(storages.size());
      if (!is_whole_file) file = copy_to_temporary_file(file);
      storages.push_back({entry.name, stays_open ? std::make_shared<File>(std::move(file)) : nullptr});
    }
    return storages;
  }
};

}  // namespace

const Source& local_files() {
  static const LocalFiles source;
  return source;
}

}  // namespace upsert
