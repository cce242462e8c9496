#include "sources/remote_files.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

#include "formats/registry.h"
#include "sources/hive.h"
#include "sources/paths.h"
#include "sources/store_listing.h"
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
    const Store server(name);
    Entry entry{.name = shown_name(name), .identity = name};
    if (const std::optional<StoredObject> object = wants_versions ? ask_about(server) : std::nullopt) {
      wait_for_firm_version(*object);
      entry.version = version_of(server, *object);
      entry.modified = object->modified;
    }
    return {entry};
  }

  std::vector<Storage> open(const std::string& name, std::span<const Entry> entries, Stash& stash) const override {
    const WorkFolder folder;
    run_rclone(download(RemoteName::parse(name), folder.path()));
    const Entry& entry = entries.front();
    Storage storage = stash.adopt(entry.name, 0, take_fetched(folder.path() / "file"));
    storage.voids_version = !entry.version.empty() && has_void_version(Store(name), entry);
    return {storage};
  }

 private:
  static RcloneCall download(const RemoteName& url, const std::filesystem::path& folder) {
    RcloneCall call{fmt::format("fetch \"{}\"", url.shown()), {"copyurl", url.encoded(), folder / "file"}, ""};
    if (!url.query.empty() || !url.user.empty() || !url.password.empty()) {
      call.arguments = {"copyurl", "--urls", "/dev/stdin", folder};
      call.input = fmt::format("\"{}\",file\n", url.encoded());
    }
    call.arguments.insert(
        call.arguments.end(),
        {
            "--streaming-upload-cutoff=0",  // Below the cutoff, a body that breaks off passes for a short file.
            "--dump=headers",               // The log then shows a partial reply.
            "--header=Referer:",            // After a redirect, it would carry the query to the next server.
        });
    // Many servers call a gzip file's own compression its Content-Encoding, and rclone would then unpack it.
    if (ending_of(url.path) == "gz") call.arguments.emplace_back("--no-gzip-encoding");
    return call;
  }

  /// Empty unless the server tells the file's size and time. rclone cannot ask that of a URL with a query.
  static std::optional<StoredObject> ask_about(const Store& server) {
    constexpr double kEarliestRealTime = 1e9;  // For a file that has no time, rclone gives 1970 or 2000.
    if (!server.name().query.empty()) return std::nullopt;
    try {
      const std::optional<StoredObject> object = server.find(percent_decoded(server.name().path));
      return object && object->size >= 0 && object->modified >= kEarliestRealTime ? object : std::nullopt;
    } catch (const Failure& failure) {  // Some servers refuse HEAD. If the fetch fails too, it will say why.
      if (failure.kind() != ErrorKind::Setup && failure.kind() != ErrorKind::NotReady) throw;
      return std::nullopt;
    }
  }

  /// Whether `entry`'s version has proved to say nothing, because the server dates each answer now. Throws if the file
  /// has changed since it was listed, in which case it keeps its new time.
  static bool has_void_version(const Store& server, const Entry& entry) {
    const std::optional<StoredObject> second = ask_about(server);
    if (second && version_of(server, *second) == entry.version) return false;
    pause_for(1);
    const std::optional<StoredObject> third = ask_about(server);
    if (!second || !third || third->size != second->size || third->modified == second->modified) throw_changed(entry);
    return true;
  }
};

class StoredFiles final : public Source {
 public:
  bool accepts(const std::string& name) const override { return is_remote(name); }

  std::vector<Entry> list(const std::string& name, bool wants_versions) const override {
    const Store store(name);
    StoreListing listing(store);
    const StoreListing::Files& objects = listing.files();
    std::vector<Entry> entries = listing.pick();
    const std::string root = store.name().shown_root();
    for (Entry& entry : entries) {
      if (wants_versions) wait_for_firm_version(objects.at(entry.name));
      entry.version = version_of(store, objects.at(entry.name));
      entry.modified = objects.at(entry.name).modified;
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
    const StoreListing::Files objects = paths.empty() ? StoreListing::Files() : StoreListing(store).files();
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
