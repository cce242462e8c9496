// Reading the changes file of one load, as any client could: by the format in docs/changes.md, and with no database.
#pragma once

#include <boost/json/object.hpp>
#include <functional>
#include <memory>

#include "core/base/file.h"
#include "loader/reports/listed_rows.h"

namespace upsert {

/// What the file's first line says of its load. Empty if the file is, or if its load had nothing to read.
boost::json::object load_in(const File& changes);

/// The line of the loaded file that caused line `number` of `changes`. It is 0 if there is none.
std::uint64_t source_of_line(const File& changes, std::uint64_t number);

/// Where one listed row lies in the file. A history's new version has two lines, which are listed as one update.
struct ChangePlace {
  ListedKind kind = ListedKind::Update;
  std::uint64_t before = 0;  ///< The offset of the line with its old values.
  std::uint64_t after = 0;   ///< Likewise with its new values.
};

/// Shows `visit` each row's place: first the updates, then the inserts, then the deletes.
void for_each_change(const File& changes, const std::function<void(const ChangePlace&)>& visit);

class ChangeLines {
 public:
  /// The arguments must outlive this object.
  ChangeLines(const File& changes, const ListedColumns& columns);
  ~ChangeLines();

  /// The row's values are text, NULL or absent, and are valid until the next call.
  const ListedRow& read(const ChangePlace& place);

 private:
  struct Side;

  std::unique_ptr<Side> before_;
  std::unique_ptr<Side> after_;
  ListedRow row_;
};

}  // namespace upsert
