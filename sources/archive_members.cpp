#include "sources/archive_members.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/base/cancellation.h"
#include "core/base/problem.h"
#include "core/base/text.h"
#include "formats/archive/zip.h"
#include "formats/stream/file_limits.h"
#include "sources/folder_marks.h"
#include "sources/paths.h"
#include "sources/remote_name.h"

namespace upsert {
namespace {

void write_member(const ZipArchive& archive, const ZipArchive::Member& member, const File& file) {
  const std::unique_ptr<ByteSource> content = archive.read(member);
  std::vector<char> buffer(std::min<std::uint64_t>(member.size, std::uint64_t{256} << 10U) + 1);
  for (std::size_t count = 0; (count = content->read(buffer)) > 0;) {
    file.write({buffer.data(), count});
    throw_if_cancelled();
  }
}

using MembersByPath = std::multimap<std::string, ZipArchive::Member>;

/// An archive is made at one moment, so its members all count as equally old.
class ArchiveTree final : public FolderTree {
 public:
  ArchiveTree(const ZipArchive& zip, const MembersByPath& members, std::span<const std::string> paths)
      : zip_(&zip), members_(&members), names_(names_by_folder(paths)) {}

  std::set<std::string> names_in(const std::string& folder) override { return names_[folder]; }

  std::optional<double> modified(const std::string& path) override {
    return members_->contains(path) || path.ends_with('/') ? std::optional(0.0) : std::nullopt;
  }

  std::string read(std::span<const std::string> paths) override {
    const File file = File::temporary();
    for (const std::string& path : paths) write_member(*zip_, members_->find(path)->second, file);
    std::string text(std::min<std::uint64_t>(file.size(), kMaxRecordBytes), '\0');
    file.read_at(0, text);
    return text;
  }

 private:
  const ZipArchive* zip_;
  const MembersByPath* members_;
  std::map<std::string, std::set<std::string>> names_;
};

}  // namespace

std::optional<MemberPath> split_at_archive(const std::string& name) {
  constexpr std::string_view kEnding = ".zip/";
  const RemoteName whole = is_remote(name) ? RemoteName::parse(name) : RemoteName{.path = name};
  const std::size_t found = ascii_lower(whole.path).rfind(kEnding);
  if (found == std::string::npos) return std::nullopt;
  const std::size_t start = found + kEnding.size();
  return MemberPath{name.substr(0, whole.path_start + start - 1) + name.substr(whole.path_start + whole.path.size()),
                    whole.path.substr(start)};
}

void unpack_members(const Part& archive, const Entry& origin, const std::string& members, Stash& stash,
                    std::vector<Part>& parts) {
  const std::shared_ptr<const File> file = archive.open();
  const ZipArchive zip(*file);
  MembersByPath by_path;
  std::vector<std::string> paths;
  for (ZipArchive::Member& member : zip.files()) {
    std::ranges::replace(member.name, '\\', '/');  // Some .NET writers separate folders with a backslash.
    paths.push_back(member.name.substr(member.name.starts_with("./") ? 2 : 0));
    by_path.emplace(paths.back(), std::move(member));
  }

  std::vector<Entry> entries = pick_paths(paths, members);
  ArchiveTree tree(zip, by_path, paths);
  read_folder_marks(members, entries, tree, origin.name + '/');
  for (Entry& entry : entries) {
    if (by_path.count(entry.name) > 1) {
      throw Failure(ErrorKind::BadFile,
                    Problem{"damaged-file"_code, fmt::format("the archive holds {} twice", in_quotes(entry.name)), "",
                            origin.name});
    }
    const ZipArchive::Member& member = by_path.find(entry.name)->second;
    if (entry.named_length != std::string::npos) entry.named_length += origin.name.size() + 1;
    entry.named_length = std::min(entry.named_length, origin.named_length);
    entry.identity = origin.identity + '/' + entry.name;
    entry.name = origin.name + '/' + entry.name;
    entry.version = origin.version;
    entry.modified = origin.modified;
    Storage storage =
        stash.keep(entry.name, parts.size(), member.size, [&](const File& out) { write_member(zip, member, out); });
    storage.path = archive.storage().path;
    parts.emplace_back(std::move(entry), std::move(storage)).is_whole = true;
  }
  archive.check_unchanged(*file);
}

}  // namespace upsert
