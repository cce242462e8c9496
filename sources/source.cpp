#include "sources/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "sources/archive_members.h"
#include "sources/local_files.h"
#include "sources/remote_files.h"

namespace upsert {
namespace {

/// The sources, in the order in which they are asked. To add a source, list it here.
std::vector<const Source*> built_in_sources() {
  return {
      &web_files(),
      &stored_files(),
      &local_files(),
  };
}

bool is_repeat(const Entry& entry, std::set<std::string>& seen) {
  return !entry.identity.empty() && !seen.insert(entry.identity).second;
}

/// Empty if the name does not stand for archives after all, but for a folder whose name ends like an archive's.
std::vector<Entry> list_archives(const Source& source, const std::string& name, bool wants_versions) {
  std::vector<Entry> archives = source.list(name, wants_versions);
  if (std::ranges::any_of(archives, &Entry::is_in_folder)) archives.clear();
  return archives;
}

}  // namespace

Inputs::Inputs(std::span<const Source* const> own_sources) : sources_(built_in_sources()) {
  sources_.insert(sources_.begin(), own_sources.begin(), own_sources.end());
}

std::vector<Part> Inputs::open(const Request& request) {
  std::vector<Part> parts;
  std::set<std::string> seen;
  std::vector<NoMatch> missing;
  for (const std::string& name : request.names) {
    try {
      std::ranges::move(open_name(name, request, seen), std::back_inserter(parts));
    } catch (const NoMatch& failure) {
      if (!request.is_optional) throw;
      missing.push_back(failure);
    }
  }
  // Some of the names without the others are an incomplete delivery.
  if (!missing.empty() && missing.size() < request.names.size()) throw NoMatch(missing.front());
  return parts;
}

std::vector<Part> Inputs::open_name(const std::string& name, const Request& request, std::set<std::string>& seen) {
  const Source& source = **std::ranges::find_if(sources_, [&](const Source* each) { return each->accepts(name); });
  const auto is_unwanted = [&](const Entry& entry) {
    return is_repeat(entry, seen) || (request.skips && request.skips(entry));
  };
  if (const std::optional<MemberPath> path = split_at_archive(name); path && source.accepts(path->archive)) {
    if (std::vector<Entry> archives = list_archives(source, path->archive, request.wants_versions); !archives.empty()) {
      std::vector<Part> members = open_members(source, path->archive, std::move(archives), path->members, request);
      std::erase_if(members, [&](const Part& member) {
        Entry entry = member.entry();
        entry.version.clear();
        return is_unwanted(entry);
      });
      return members;
    }
  }
  std::vector<Entry> entries = source.list(name, request.wants_versions);
  std::erase_if(entries, is_unwanted);
  return open_entries(source, name, std::move(entries));
}

std::vector<Part> Inputs::open_members(const Source& source, const std::string& name, std::vector<Entry> archives,
                                       const std::string& members, const Request& request) {
  const auto for_members = [&](Entry archive) {
    if (!archive.version.empty()) archive.version += '/' + members;
    return archive;
  };
  const std::size_t skipped = std::erase_if(
      archives, [&](const Entry& archive) { return request.skips && request.skips(for_members(archive)); });
  const std::string shown = archives.empty() ? "" : archives.front().name;
  std::vector<Part> parts;
  for (const Part& archive : open_entries(source, name, std::move(archives))) {
    unpack_members(archive, for_members(archive.entry()), members, stash_, parts);
  }
  if (parts.empty() && skipped == 0) throw NoMatch(fmt::format("no file matches \"{}/{}\"", shown, members));
  return parts;
}

std::vector<Part> Inputs::open_entries(const Source& source, const std::string& name, std::vector<Entry> entries) {
  const auto key_of = [](const Entry& entry) { return entry.identity + '\0' + entry.name; };
  std::vector<Entry> unopened;
  std::ranges::copy_if(entries, std::back_inserter(unopened),
                       [&](const Entry& entry) { return !opened_.contains(key_of(entry)); });
  if (!unopened.empty()) {
    std::vector<Storage> storages = source.open(name, unopened, stash_);
    for (std::size_t i = 0; i < unopened.size(); ++i) {
      if (storages[i].voids_version) unopened[i].version.clear();
      opened_.emplace(key_of(unopened[i]), Opened{std::move(storages[i]), unopened[i].version});
    }
  }
  std::vector<Part> parts;
  parts.reserve(entries.size());
  for (Entry& entry : entries) {
    const Opened& opened = opened_.at(key_of(entry));
    entry.version = opened.version;
    parts.emplace_back(std::move(entry), opened.storage);
  }
  return parts;
}

std::vector<Part> list_parts(const std::vector<std::string>& names, std::span<const Source* const> own_sources) {
  return Inputs(own_sources).open({names});
}

}  // namespace upsert
