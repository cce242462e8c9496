// Matching names to columns: exactly, or else ignoring case, outer spaces, and space, `-` or `_` between words.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/values/table.h"
#include "loader/options/options.h"

namespace upsert {

/// What to do about a header that lacks the names wanted, of which the first is to use `rename`.
Hint hint_at_header(OptionValue rename);

class ColumnNames {
 public:
  explicit ColumnNames(const Table& table);

  /// The column's index. Throws a Failure if `name` fits several.
  std::optional<std::size_t> find(const std::string& name) const;
  /// As `find`, but throws a Failure that names `flag` if no column matches.
  std::size_t require(const std::string& name, std::string_view flag) const;

 private:
  std::string table_;
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::size_t> exact_;
  std::unordered_multimap<std::string, std::size_t> loose_;
};

/// `load` with one name in each item of its lists of the table's columns. `table` is empty if it is yet to be made.
LoadOptions with_names_divided(LoadOptions load, const std::optional<Table>& table);

/// Adds a notice for each of the `names`, which `option` gives, that is none of a file's `fields`.
void note_unmatched(std::string_view option, const std::vector<std::string>& names, std::span<const std::string> fields,
                    Notices& notices);

/// The single names that --ignore gives, for a file that has these `fields`.
std::vector<std::string> ignored_names(const LoadOptions& options, std::span<const std::string> fields);

/// The names under which `field`, one of a file's `fields`, is to be loaded: its own, those that --rename gives it, or
/// none if --ignore names it or a path into it takes its place.
std::vector<std::string> target_names(const LoadOptions& options, const std::string& field,
                                      std::span<const std::string> fields);

std::vector<std::string> names_of(const std::vector<Field>& fields);

/// `"a", "b" and 3 more`
std::string list_of_names(const std::vector<std::string>& names);

/// The Failure for a `file` whose `fields` lack `column`, which `purpose` needs.
Failure file_lacks_column(const std::string& file, const std::vector<std::string>& fields, const std::string& column,
                          std::string_view purpose);

}  // namespace upsert
