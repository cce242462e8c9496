// The part of a store that its name may reach.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sources/folder_marks.h"
#include "sources/store.h"

namespace upsert {

class StoreListing final : private FolderTree {
 public:
  /// Lists the store, which must outlive the listing.
  explicit StoreListing(const Store& store);

  /// The files that the name may stand for, and others beside them, by their paths.
  using Files = std::map<std::string, StoredObject>;
  const Files& files() const { return files_; }

  /// The files that it does stand for, as `pick_paths` gives them. Throws NoMatch if there are none, and throws as
  /// `read_folder_marks` does.
  std::vector<Entry> pick();

 private:
  std::vector<StoredObject> list_for_glob(const std::string& glob);
  bool covers(const std::string& folder) const;
  std::set<std::string> names_in(const std::string& folder) override;
  std::optional<double> modified(const std::string& path) override;
  std::string read(std::span<const std::string> paths) override;

  const Store* store_;
  std::string base_;                  ///< The folder that was listed.
  std::optional<std::size_t> depth_;  ///< Empty if the listing goes all the way down.
  Files files_;
  std::map<std::string, std::set<std::string>> names_;  ///< By folder.
};

}  // namespace upsert
