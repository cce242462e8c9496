#include "loader/records/recollection.h"

#include <utility>

#include "sources/paths.h"

namespace upsert {
namespace {

void keep_later(std::optional<LoggedFile>& kept, const LoggedFile& entry) {
  if (!kept || entry.end >= kept->end) kept = entry;
}

}  // namespace

Recollection::Recollection(const Delivery& delivery, FolderTest counts)
    : delivery_(&delivery), counts_(std::move(counts)), namesakes_(delivery.files.size()) {
  for (std::size_t i = 0; const DeliveredFile& file : delivery.files) {
    by_path_.emplace(normal_name(file.name), i);
    by_own_name_.emplace(file.own_name, i++);
    twins_.try_emplace(file.sha256);
  }
}

void Recollection::see(const LoggedFile& entry) {
  if (const auto twins = twins_.find(entry.file.sha256); twins != twins_.end()) {
    twins->second.in_version_1 |= entry.is_version_1;
    if (!entry.is_version_1) twins->second.names.try_emplace(contents_of(entry), without_version(entry.file.name));
  }
  if (entry.is_version_1) return;
  see_name(entry);
  if (entry.was_passed_over) return;
  keep_later(last_loaded_, entry);
  // An apply's entry, like an older one, does not say where its own name starts.
  const std::string path = without_version(entry.file.name);
  const std::string name = entry.file.own_name.empty() ? path.substr(path.rfind('/') + 1) : entry.file.own_name;
  if (is_naturally_before(last_name_, name)) last_name_ = name;
}

void Recollection::see_name(const LoggedFile& entry) {
  const std::string path = without_version(entry.file.name);
  for (auto [each, end] = by_path_.equal_range(path); each != end; ++each) {
    if (entry.file.sheet != delivery_->files[each->second].sheet) continue;
    keep_later(namesakes_[each->second].by_path, entry);
    keep_later(namesakes_[each->second].by_name, entry);
  }
  if (!entry.file.own_name.empty()) {
    see_own_name(entry, entry.file.own_name, &Namesakes::by_name);
    return;
  }
  see_own_name(entry, path, &Namesakes::by_end_of_path);
  for (std::size_t slash = 0; (slash = path.find('/', slash)) != std::string::npos;) {
    see_own_name(entry, path.substr(++slash), &Namesakes::by_end_of_path);
  }
}

/// In another folder, a name is another file's if that folder or --set gives its records other values.
void Recollection::see_own_name(const LoggedFile& entry, const std::string& name,
                                std::optional<LoggedFile> Namesakes::* slot) {
  for (auto [each, end] = by_own_name_.equal_range(name); each != end; ++each) {
    const DeliveredFile& file = delivery_->files[each->second];
    if (entry.file.sheet == file.sheet && entry.set_values == delivery_->set_values &&
        folder_values(entry.file.name, counts_) == folder_values(file.name, counts_)) {
      keep_later(namesakes_[each->second].*slot, entry);
    }
  }
}

const std::optional<LoggedFile>& Recollection::namesake(std::size_t i) const {
  return namesakes_[i].by_name ? namesakes_[i].by_name : namesakes_[i].by_end_of_path;
}

bool Recollection::has_version_of(std::size_t i) const {
  const std::optional<LoggedFile>& entry = namesakes_[i].by_path;
  return entry && version_in(entry->file.name) == version_in(delivery_->files[i].name);
}

std::optional<std::string> Recollection::twin(std::size_t i) const {
  const std::map<Contents, std::string>& names = twins_.at(delivery_->files[i].sha256).names;
  const auto found = names.find(contents_of(i));
  return found == names.end() ? std::nullopt : std::optional(found->second);
}

Recollection::Contents Recollection::contents_of(const DeliveredFile& file, const std::string& set_values) const {
  return {file.sha256, file.sheet, set_values, folder_values(file.name, counts_)};
}

}  // namespace upsert
