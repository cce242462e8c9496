#include "sources/remote_files.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

#include "sources/hive.h"
#include "sources/paths.h"
#include "sources/store.h"
#include "sources/work_folder.h"

namespace upsert {
namespace {

std::string version_of(const Store& store, const StoredObject& object) {
  return fmt::format("{}{} {} {} {}", store.name().shown_root(), object.path, object.size, object.modified,
                     object.checksum);
}

/// Without a checksum, a version rests on a time in whole seconds. So a file from this very second is fetched only once
/// the second is over, after which any change gives it another version.
void wait_for_firm_version(const StoredObject& object) {
  const double now = std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
  const double age = now - object.modified;
  if (object.checksum.empty() && age > -1 && age < 1) pause_for(1 - age);
}

[[noreturn]] void throw_changed(const Entry& entry) {
  throw Failure(ErrorKind::NotReady, Problem{"file-changed"_code, "the file changed while it was being fetched",
                                             "try again once it has arrived whole", entry.name});
}

/// Takes the name away from a file that has been fetched.
File take_fetched(const std::filesystem::path& path) {
  File file = open_for_reading(path);
  ::unlink(path.c_str());
  return file;
}

class WebFiles final : public Source {
 public:
  bool accepts(const std::string& name) const override { return is_remote(name) && RemoteName::parse(name).is_http(); }

  std::vector<Entry> list(const std::string& name, bool wants_versions) const override {
    return {{.name = shown_name(name), .identity = name, .version = wants_versions ? ask_version(name) : ""}};
  }

  std::vector<Storage> open(const std::string& name, std::span<const Entry> entries, Stash& stash) const override {
    const RemoteName url = RemoteName::parse(name);
    const WorkFolder folder;
    RcloneCall call{fmt::format("fetch \"{}\"", url.shown()), {"copyurl", url.shown(), folder.path() / "file"}, ""};
    if (!url.query.empty() || !url.user.empty() || !url.password.empty()) {
      call.arguments = {"copyurl", "--urls", "/dev/stdin", folder.path()};
      for (const char c : name) call.input += c == '"' ? "%22" : std::string(1, c);
      call.input = fmt::format("\"{}\",file\n", call.input);
    }
    run_rclone(call);
    const Entry& entry = entries.front();
    if (!entry.version.empty() && ask_version(name) != entry.version) throw_changed(entry);
    return {stash.adopt(entry.name, 0, take_fetched(folder.path() / "file"))};
  }

 private:
  /// Empty unless the server tells the file's size and time. rclone cannot ask that of a URL with a query.
  static std::string ask_version(const std::string& name) {
    constexpr double kEarliestRealTime = 1e9;  // For a file that has no time, rclone gives 1970 or 2000.
    const Store server(name);
    if (!server.name().query.empty()) return {};
    try {
      const std::optional<StoredObject> object = server.find(percent_decoded(server.name().path));
      if (!object || object->size < 0 || object->modified < kEarliestRealTime) return {};
      wait_for_firm_version(*object);
      return version_of(server, *object);
    } catch (const Failure& failure) {  // Some servers refuse HEAD. If the fetch fails too, it will say why.
      if (failure.kind() != ErrorKind::Setup && failure.kind() != ErrorKind::NotReady) throw;
      return {};
    }
  }
};

class StoredFiles final : public Source {
 public:
  bool accepts(const std::string& name) const override { return is_remote(name); }

  std::vector<Entry> list(const std::string& name, bool wants_versions) const override {
    const Store store(name);
    const Objects objects = files_near(store);
    std::vector<std::string> paths;
    paths.reserve(objects.size());
    for (const auto& [path, object] : objects) paths.push_back(path);
    std::vector<Entry> entries = pick_paths(paths, store.name().path);
    if (entries.empty()) throw NoMatch(fmt::format("no file matches \"{}\"", store.name().shown()));

    const std::string root = store.name().shown_root();
    for (Entry& entry : entries) {
      if (wants_versions) wait_for_firm_version(objects.at(entry.name));
      entry.version = version_of(store, objects.at(entry.name));
      entry.is_known_empty = objects.at(entry.name).size == 0;
      entry.identity = entry.name.insert(0, root);
      if (entry.named_length != std::string::npos) entry.named_length += root.size();
    }
    return entries;
  }

  std::vector<Storage> open(const std::string& name, std::span<const Entry> entries, Stash& stash) const override {
    const Store store(name);
    const std::string base(fixed_folder_of(store.name().path));
    const auto path_of = [&](const Entry& entry) { return entry.name.substr(store.name().shown_root().size()); };
    std::vector<std::string> paths;
    for (const Entry& entry : entries) {
      if (!entry.is_known_empty) paths.push_back(path_of(entry));
    }
    const WorkFolder folder;
    if (!paths.empty()) store.fetch(base, paths, folder.path());

    // A second listing shows that each file is the one that was listed, and that none was replaced halfway through.
    const Objects objects = paths.empty() ? Objects() : files_near(store);
    std::vector<Storage> storages;
    for (const Entry& entry : entries) {
      if (entry.is_known_empty) {
        storages.push_back(stash.keep(entry.name, storages.size(), 0, [](const File&) {}));
        continue;
      }
      const auto object = objects.find(path_of(entry));
      const std::filesystem::path local = folder.path().string() + '/' + path_of(entry).substr(base.size());
      if (object == objects.end() || version_of(store, object->second) != entry.version || !exists(local)) {
        throw_changed(entry);
      }
      const File file = take_fetched(local);
      if (object->second.size >= 0 && std::cmp_not_equal(file.size(), object->second.size)) throw_changed(entry);
      storages.push_back(stash.adopt(entry.name, storages.size(), file));
    }
    return storages;
  }

 private:
  using Objects = std::map<std::string, StoredObject>;

  /// The files that the store's name may stand for, and the success markers beside them.
  static Objects files_near(const Store& store) {
    const std::string& path = store.name().path;
    std::vector<StoredObject> listed;
    if (is_glob(path)) {
      listed = list_for_glob(store, path);
    } else if (const std::optional<StoredObject> file = store.find(path)) {
      listed = {*file};
    } else {
      listed = store.list(path == folder_of_object(path) ? path : path + '/');
    }
    Objects objects;
    for (const StoredObject& object : listed) {
      if (!object.is_folder) objects.emplace(object.path, object);
    }
    return objects;
  }

  /// A bucket may hold far more than the glob can match, so the listing goes no deeper than it must.
  static std::vector<StoredObject> list_for_glob(const Store& store, const std::string& glob) {
    const std::string base(fixed_folder_of(glob));
    if (glob.find("**") != std::string::npos || glob.ends_with('/')) return store.list(base);
    std::vector<StoredObject> listed = store.list(base, std::ranges::count(glob.substr(base.size()), '/') + 1);
    std::vector<std::string> folders;
    for (const StoredObject& object : listed) {
      if (object.is_folder) folders.push_back(object.path);
    }
    return pick_paths(folders, glob).empty() ? listed : store.list(base);
  }
};

}  // namespace

const Source& web_files() {
  static const WebFiles source;
  return source;
}

const Source& stored_files() {
  static const StoredFiles source;
  return source;
}

}  // namespace upsert
