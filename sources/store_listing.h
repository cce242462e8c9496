// The part of a store that its name may reach.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sources/part.h"
#include "sources/store.h"

namespace upsert {

class StoreListing {
 public:
  /// Lists the store, which must outlive the listing.
  explicit StoreListing(const Store& store);

  /// The files that the name may stand for, and others beside them, by their paths.
  using Files = std::map<std::string, StoredObject>;
  const Files& files() const { return files_; }

  /// The files that it does stand for, as `pick_paths` gives them. Throws NoMatch if there are none, and throws as
  /// `check_folders` does.
  std::vector<Entry> pick() const;

 private:
  std::vector<StoredObject> list_for_glob(const std::string& glob);
  bool covers(const std::string& folder) const;
  std::vector<std::string> ask_names_in(const std::string& folder) const;

  const Store* store_;
  std::string base_;                  ///< The folder that was listed.
  std::optional<std::size_t> depth_;  ///< Empty if the listing goes all the way down.
  Files files_;
  std::vector<std::string> folders_;  ///< Each with its last slash.
};

}  // namespace upsert
