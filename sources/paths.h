// The rules by which a name picks files, which are the same on a disk, in an archive and in a remote store.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sources/part.h"

namespace upsert {

/// Spark and Hadoop write a file of this name into a folder once all its other files are complete.
inline constexpr std::string_view kSuccessMarker = "_SUCCESS";
/// Until then, they keep the files that they are writing in a folder of this name.
inline constexpr std::string_view kWorkInProgress = "_temporary";

/// The order in which a person would list paths: `px_9` comes before `px_10`, and a folder's files stay together.
/// In each folder, the full load of AWS DMS comes first.
bool is_naturally_before(std::string_view left, std::string_view right);

/// Whether a file or a folder of this name is another program's own, which not even a glob stands for: Office's lock
/// file, Hadoop's marker for a folder in a bucket, or unfinished work.
bool is_leftover(std::string_view name);
/// Whether any part of `entry`'s name that the user did not spell out is a leftover.
bool lies_in_leftover(const Entry& entry);
/// Whether a folder leaves out a file or a subfolder of this name.
bool is_left_out(std::string_view name);

bool is_glob(std::string_view name);
/// The folders of `pattern` before its first wildcard, with their last slash.
std::string_view fixed_folder_of(std::string_view pattern);
/// The folder that `pattern` names before its first wildcard, without escapes, and the parts of the rest.
std::pair<std::string, std::vector<std::string>> divide_glob(const std::string& pattern);
/// `d/**.csv` and `d/**` are meant as `d/**/*.csv` and `d/**/*`.
std::string with_whole_double_stars(std::string pattern);

/// The folders of `entry`'s name in which a success marker counts for it, each with its last slash: its own, and those
/// above it up to the one that the user named.
std::vector<std::string_view> marker_folders_of(const Entry& entry);

/// Picks from `paths` the file that `name` is, or else the files of the folder that it is, or else those that it
/// matches as a glob. An empty name is the top folder. The entries are in natural order, and their names are the paths.
std::vector<Entry> pick_paths(std::span<const std::string> paths, const std::string& name);

}  // namespace upsert
