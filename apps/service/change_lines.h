// Reading the changes file of one load, as any client could: by the format in docs/changes.md, and with no database.
#pragma once

#include <boost/json/object.hpp>
#include <functional>
#include <memory>

#include "core/base/file.h"
#include "loader/records/padded_lines.h"
#include "loader/reports/listed_rows.h"

namespace upsert {

/// The file's first line. Empty if the file is.
boost::json::object header_of(const File& changes);
/// What that line says of its load. Empty if the file is, or if its load had nothing to read.
boost::json::object load_in(const File& changes);

/// Finds the lines of the loaded file that caused the lines of a changes file. It is quick if asked in their order.
class SourceLines {
 public:
  /// `changes` must outlive this object.
  explicit SourceLines(const File& changes) : lines_(changes) {}

  /// It is 0 if there is none.
  std::uint64_t of_line(std::uint64_t number);

 private:
  PaddedLines lines_;
  std::uint64_t passed_ = 0;
};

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
  bool has_versions_;
  ListedRow row_;
};

}  // namespace upsert
