#include "sources/folder_marks.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <sstream>
#include <utility>
#include <vector>

#include "core/base/problem.h"
#include "sources/paths.h"

namespace upsert {
namespace {

using NameSet = std::set<std::string>;

constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kTableMarks{{
    {"_delta_log/", "a Delta"},
    {".hoodie/", "a Hudi"},
    {".hoodie_partition_metadata", "a Hudi"},
    {"_spark_metadata/", "a Spark streaming"},
}};

/// `a/b/` gives `a/` and `b`.
std::pair<std::string, std::string> split_off_last(std::string_view folder) {
  if (!folder.empty()) folder.remove_suffix(1);
  const std::size_t start = folder.rfind('/') + 1;
  return {std::string(folder.substr(0, start)), std::string(folder.substr(start))};
}

class FolderCheck {
 public:
  FolderCheck(FolderTree& tree, std::string_view root) : tree_(&tree), root_(root) {}

  /// Checks a folder that holds one of the files, or lies above it. If it is a partition, so is the folder above.
  void check_holder(const std::string& folder) {
    if (!checked_.insert(folder).second) return;
    const NameSet& names = names_in(folder);
    for (const auto& [mark, kind] : kTableMarks) {
      if (names.contains(std::string(mark))) refuse_table(folder, kind);
    }
    if (names.contains("metadata/")) check_for_iceberg(folder);
    check_finished(folder);
    check_commits(folder);
    const auto [above, own_name] = split_off_last(folder);
    if (own_name == "data") check_for_iceberg(above);
    if (own_name.find('=') != std::string::npos) check_holder(above);
  }

  /// Checks each folder in which `pattern` would find a file, or all below `folder` if it is empty. Those that have
  /// none yet matter most.
  void check_reached(const std::string& folder, std::span<const std::string> pattern) {
    check_finished(folder);
    const bool is_any_depth = !pattern.empty() && pattern.front() == "**";
    if (is_any_depth) check_reached(folder, pattern.subspan(1));
    for (const std::string& listed : names_in(folder)) {
      if (!listed.ends_with('/')) continue;
      const std::string name = listed.substr(0, listed.size() - 1);
      const bool is_entered = pattern.empty() || ::fnmatch(pattern.front().c_str(), name.c_str(), FNM_PERIOD) == 0;
      if (!is_entered || is_leftover(name) || (pattern.size() < 2 && is_left_out(name))) continue;
      check_reached(folder + listed, pattern.empty() || is_any_depth ? pattern : pattern.subspan(1));
    }
  }

 private:
  const NameSet& names_in(const std::string& folder) {
    const auto [known, is_new] = names_.try_emplace(folder);
    if (is_new) known->second = tree_->names_in(folder);
    return known->second;
  }

  void check_for_iceberg(const std::string& folder) {
    const auto describes_table = [](const std::string& name) {
      return name.find(".metadata.json") != std::string::npos;
    };
    if (std::ranges::any_of(names_in(folder + "metadata/"), describes_table)) refuse_table(folder, "an Iceberg");
  }

  void check_finished(const std::string& folder) {
    constexpr double kClockSlack = 2;
    const std::string work = std::string(kWorkInProgress) + '/';
    if (!names_in(folder).contains(work)) return;
    const std::optional<double> finished = tree_->modified(folder + std::string(kSuccessMarker));
    if (finished && tree_->modified(folder + work) <= *finished + kClockSlack) return;
    refuse_unfinished(folder, fmt::format("{} and no {}{}", kWorkInProgress, finished ? "newer " : "", kSuccessMarker));
  }

  /// Databricks puts `-tid-ID-` into the name of each part, and leaves `_started_ID` and then `_committed_ID` beside
  /// it. The latter lists the parts that the commit has removed, which stay until they are vacuumed.
  void check_commits(const std::string& folder) {
    constexpr std::string_view kIdMark = "-tid-";
    const NameSet& names = names_in(folder);
    std::vector<std::string> commits;
    for (const std::string& name : names) {
      if (name.starts_with("_committed_")) commits.push_back(folder + name);
      if (name.find(kIdMark) == std::string::npos) continue;
      const std::size_t start = name.find(kIdMark) + kIdMark.size();
      const std::string id = name.substr(start, name.find('-', start) - start);
      if (names.contains("_started_" + id) && !names.contains("_committed_" + id)) {
        refuse_unfinished(folder, fmt::format("_started_{0} and no _committed_{0}", id));
      }
    }
    const std::string text = commits.empty() ? "" : tree_->read(commits);
    for (std::size_t start = 0; (start = text.find("\"removed\"", start)) != std::string::npos; ++start) {
      std::istringstream words(text.substr(start, text.find(']', start) - start));
      for (std::string word; std::getline(words, word, '"');) {
        if (word.find(kIdMark) != std::string::npos && names.contains(word)) refuse_table(folder, "a Databricks");
      }
    }
  }

  [[noreturn]] void refuse_unfinished(const std::string& folder, const std::string& marks) const {
    throw Failure(ErrorKind::NotReady, "unfinished-folder"_code,
                  fmt::format("the folder \"{}\" has {}, so its writer has not finished", shown(folder), marks),
                  "try again once it has");
  }

  [[noreturn]] void refuse_table(const std::string& folder, std::string_view kind) const {
    throw setup_error(
        "table-folder"_code,
        fmt::format(
            "the folder \"{}\" belongs to {} table, whose files also hold rows that are deleted or not committed",
            shown(folder), kind),
        "read the table with a library that knows its log, such as DuckDB or Polars, and load it as a frame from "
        "Python");
  }

  std::string shown(const std::string& folder) const { return root_.empty() && folder.empty() ? "./" : root_ + folder; }

  FolderTree* tree_;
  std::string root_;
  std::map<std::string, NameSet> names_;
  NameSet checked_;
};

/// A marker says nothing of a file that was written later. But a program that copies a folder may well copy the marker
/// first.
void find_success_markers(std::span<Entry> entries, FolderTree& tree) {
  constexpr double kSecondsForCopying = 600;
  std::map<std::string_view, std::optional<double>> markers;
  for (Entry& entry : entries) {
    entry.has_success_marker = std::ranges::any_of(marker_folders_of(entry), [&](std::string_view folder) {
      const auto [marker, is_new] = markers.try_emplace(folder);
      if (is_new) marker->second = tree.modified(std::string(folder).append(kSuccessMarker));
      return marker->second && tree.modified(entry.name) <= *marker->second + kSecondsForCopying;
    });
  }
}

}  // namespace

std::map<std::string, std::set<std::string>> names_by_folder(std::span<const std::string> paths) {
  std::map<std::string, std::set<std::string>> folders;
  for (const std::string& path : paths) {
    for (std::size_t start = 0, end = 0; start < path.size(); start = end) {
      end = std::min(path.find('/', start), path.size() - 1) + 1;
      folders[path.substr(0, start)].insert(path.substr(start, end - start));
    }
  }
  return folders;
}

void read_folder_marks(const std::string& name, std::span<Entry> entries, FolderTree& tree, std::string_view root) {
  find_success_markers(entries, tree);
  if (entries.size() == 1 && entries.front().name == name) return;
  FolderCheck check(tree, root);
  for (const Entry& entry : entries) {
    for (const std::string_view folder : marker_folders_of(entry)) check.check_holder(std::string(folder));
  }
  if (is_glob(name) &&
      (entries.empty() || !entries.front().name.starts_with(name + (name.ends_with('/') ? "" : "/")))) {
    const auto [folder, pattern] = divide_glob(name);
    check.check_reached(folder, pattern);
  } else {
    check.check_reached(name.empty() || name.ends_with('/') ? name : name + '/', {});
  }
}

}  // namespace upsert
