// A file as the log table holds it, and the JSON of the table's column `sources`.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "loader/merge/delivery.h"
#include "sources/hive.h"

namespace upsert {

/// A file of an earlier load of the same table.
struct LoggedFile {
  DeliveredFile file;  ///< In version 1, `file.name` holds all the load's file names, separated by spaces.
  bool was_passed_over = false;
  std::string mode;  ///< As in a Delivery.
  bool is_version_1 = false;
  std::string scope;
  std::string set_values;
  std::int64_t end =
      0;  ///< When its load ended, in microseconds. Loads of one table take turns, so this puts them in order.

  bool names(const DeliveredFile& other) const;
  bool is_of_mode(const std::string& other) const { return mode.empty() || other.empty() || mode == other; }
};

/// A file that was passed over is listed only if it is learnt, unless `keeps_all`.
std::string sources_json(const Delivery& delivery, bool keeps_all);
/// Fills in only what that JSON holds. Throws a Failure if `text` is anything else.
std::vector<LoggedFile> parse_sources(const std::string& text);

/// A remote file's name in a Delivery ends with its version, as a URL does with a fragment. The log keeps the version,
/// so that a later run need not fetch the file to know it. `version` is a SHA-256.
std::string with_version(const std::string& name, const std::string& version);
std::string without_version(const std::string& name);
/// Empty if the name has none.
std::string version_in(const std::string& name);

/// The name as the log spells it.
std::string normal_name(const std::string& versioned);

/// The columns that a file's folders give it, which tell equal files apart. Without `counts`, every folder counts.
using FolderValues = std::map<std::string, std::optional<std::string>>;
FolderValues folder_values(const std::string& name, const FolderTest& counts);

}  // namespace upsert
