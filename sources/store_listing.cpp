#include "sources/store_listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sources/paths.h"
#include "sources/source.h"

namespace upsert {

StoreListing::StoreListing(const Store& store) : store_(&store) {
  const std::string& path = store.name().path;
  std::vector<StoredObject> listed;
  if (is_glob(path)) {
    listed = list_for_glob(path);
  } else if (const std::optional<StoredObject> file = store.find(path)) {
    listed = {*file};
  } else {
    base_ = path == folder_of_object(path) ? path : path + '/';
    listed = store.list(base_);
  }
  std::vector<std::string> paths;
  for (const StoredObject& object : listed) {
    paths.push_back(object.path + (object.is_folder ? "/" : ""));
    if (!object.is_folder) files_.emplace(object.path, object);
  }
  names_ = names_by_folder(paths);
}

/// A bucket may hold far more than the glob can match, so the listing goes no deeper than it must.
std::vector<StoredObject> StoreListing::list_for_glob(const std::string& glob) {
  base_ = fixed_folder_of(glob);
  if (glob.find("**") != std::string::npos || glob.ends_with('/')) return store_->list(base_);
  depth_ = std::ranges::count(glob.substr(base_.size()), '/') + 1;
  std::vector<StoredObject> listed = store_->list(base_, depth_);
  std::vector<std::string> folders;
  for (const StoredObject& object : listed) {
    if (object.is_folder) folders.push_back(object.path);
  }
  if (pick_paths(folders, glob).empty()) return listed;
  depth_.reset();
  return store_->list(base_);
}

std::vector<Entry> StoreListing::pick() {
  const RemoteName& name = store_->name();
  std::vector<std::string> paths;
  paths.reserve(files_.size());
  for (const auto& [path, object] : files_) paths.push_back(path);
  std::vector<Entry> entries = pick_paths(paths, name.path);
  read_folder_marks(name.path, entries, *this, name.shown_root());
  if (!entries.empty()) return entries;
  if (!is_glob(name.path)) store_->confirm_missing(name.path);
  throw NoMatch(fmt::format("no file matches \"{}\"", name.shown()));
}

bool StoreListing::covers(const std::string& folder) const {
  return folder.starts_with(base_) &&
         (!depth_ || std::cmp_less(std::ranges::count(folder.substr(base_.size()), '/'), *depth_));
}

std::set<std::string> StoreListing::names_in(const std::string& folder) try {
  if (covers(folder)) return names_[folder];
  std::set<std::string> names;
  for (const StoredObject& object : store_->list(folder, 1)) {
    names.insert(object.path.substr(folder.size()) + (object.is_folder ? "/" : ""));
  }
  return names;
} catch (const Failure& failure) {  // The credentials may allow only the folder that the user named.
  if (failure.kind() != ErrorKind::Setup) throw;
  return {};
}

std::optional<double> StoreListing::modified(const std::string& path) {
  if (const auto listed = files_.find(path); listed != files_.end()) return listed->second.modified;
  if (!path.ends_with('/')) {
    const std::optional<StoredObject> file = covers(folder_of_object(path)) ? std::nullopt : store_->find(path);
    return file ? std::optional(file->modified) : std::nullopt;
  }
  std::optional<double> latest;
  for (const StoredObject& object : store_->list(path)) {
    if (!object.is_folder) latest = std::max(latest, std::optional(object.modified));
  }
  return latest;
}

std::string StoreListing::read(std::span<const std::string> paths) {
  return store_->read(folder_of_object(paths.front()), paths);
}

}  // namespace upsert
