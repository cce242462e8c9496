// What the log table says of the files of one delivery. Nothing is kept about other files, so a long log costs no
// memory.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "loader/records/logged_file.h"

namespace upsert {

class Recollection {
 public:
  /// `delivery` must outlive this object. The members below take the index of one of its files.
  Recollection(const Delivery& delivery, FolderTest counts);

  /// Call it for each of the log's entries for the table, scope and mode.
  void see(const LoggedFile& entry);

  /// The latest entry for the file's name, in whichever folder.
  const std::optional<LoggedFile>& namesake(std::size_t i) const;
  /// Whether the latest entry for the file's whole path has its version.
  bool has_version_of(std::size_t i) const;
  /// The name of a logged file that has the same contents.
  std::optional<std::string> twin(std::size_t i) const;
  bool has_twin_in_version_1(std::size_t i) const { return twins_.at(delivery_->files[i].sha256).in_version_1; }

  const std::optional<LoggedFile>& last_loaded() const { return last_loaded_; }
  /// Of all the files that were loaded, the own name that sorts last.
  const std::string& last_name() const { return last_name_; }

  /// Files with equal contents give the same records: they agree in digest, sheet, --set values and folder values.
  using Contents = std::tuple<std::string, std::string, std::string, FolderValues>;
  Contents contents_of(const LoggedFile& entry) const { return contents_of(entry.file, entry.set_values); }
  Contents contents_of(std::size_t i) const { return contents_of(delivery_->files[i], delivery_->set_values); }

 private:
  struct Namesakes {
    std::optional<LoggedFile> by_path;
    std::optional<LoggedFile> by_name;         ///< By its path or its own name.
    std::optional<LoggedFile> by_end_of_path;  ///< An older entry does not say where its own name starts.
  };
  struct Twins {
    std::map<Contents, std::string> names;
    bool in_version_1 = false;
  };

  Contents contents_of(const DeliveredFile& file, const std::string& set_values) const;
  void see_name(const LoggedFile& entry);
  void see_own_name(const LoggedFile& entry, const std::string& name, std::optional<LoggedFile> Namesakes::* slot);

  const Delivery* delivery_;
  FolderTest counts_;
  std::vector<Namesakes> namesakes_;
  std::multimap<std::string, std::size_t> by_path_;
  std::multimap<std::string, std::size_t> by_own_name_;
  std::map<std::string, Twins> twins_;  ///< By digest.
  std::optional<LoggedFile> last_loaded_;
  std::string last_name_;
};

}  // namespace upsert
