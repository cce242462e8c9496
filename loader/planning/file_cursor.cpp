#include "loader/planning/file_cursor.h"

#include <algorithm>
#include <set>

#include "formats/registry.h"
#include "loader/planning/column_names.h"
#include "loader/planning/json_paths.h"

namespace upsert {
namespace {

/// Counts the `columns` that a row names, if it names all of `key`.
HeaderTest header_test(const LoadOptions& options, const std::vector<std::string>& key,
                       const std::vector<std::string>& columns) {
  return [&options, key, columns](std::span<const std::string> fields) -> std::size_t {
    std::set<std::string> named;
    for (const std::string& field : fields) {
      for (const std::string& name : target_names(options, field, fields)) {
        named.insert({loose_name(name), loose_name(with_words_divided(name))});
      }
    }
    const auto is_named = [&](const std::string& column) { return named.contains(loose_name(column)); };
    if (!std::ranges::all_of(key, is_named)) return 0;
    return std::max<std::size_t>(static_cast<std::size_t>(std::ranges::count_if(columns, is_named)),
                                 key.empty() ? 0 : 1);
  };
}

}  // namespace

FileCursor::FileCursor(const Part& part, const LoadOptions& options, const std::vector<std::string>& key,
                       const std::vector<std::string>& columns)
    : part_(&part),
      file_(part.open()),
      source_(open_source(*file_, part.layout(layout_with_paths(options, columns)),
                          key.empty() ? nullptr : header_test(options, key, columns),
                          columns.empty() ? nullptr : header_test(options, {}, columns))),
      record_(source_->next()) {}

std::vector<std::string> key_from_file(const LoadOptions& options, std::vector<std::string> key) {
  for (const std::vector<Assignment>* flags : {&options.scope, &options.sets}) {
    for (const Assignment& flag : *flags) {
      std::erase_if(key, [&](const std::string& column) { return loose_name(column) == loose_name(flag.first); });
    }
  }
  return key;
}

}  // namespace upsert
