// What a load wants of the objects inside JSON records. The loader derives it from the options and the table.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.h"

namespace upsert {

/// A path that starts with this names a member of the object around the record. It may be repeated.
inline constexpr std::string_view kStepOut = "../";

/// Whether `path` names something inside the object called `name`. They are compared as the names of columns are.
inline bool leads_through(std::string_view path, std::string_view name) {
  return loose_name(path).starts_with(loose_name(name) + '.');
}

/// Whether flattening the object called `name` could give `column`, as `address` gives `address_city`.
inline bool is_column_below(std::string_view column, const std::string& name) {
  const std::string loose = loose_name(column);
  return loose.starts_with(loose_name(name + '_')) || loose.starts_with(loose_name(with_words_divided(name) + '_'));
}

/// A name such as `address.city`, which an option gives. The field that it leads to is called just so.
struct FieldPath {
  enum class Use : std::uint8_t {
    Tested,     ///< Only a condition reads it.
    Loaded,     ///< It goes to a column, so a step that is no object makes a bad row.
    Replacing,  ///< It goes to the column of the object that holds it, so a value in that object's place will do too.
    Ignored,    ///< It is also cut out of the object that holds it.
  };

  std::string name;
  Use use = Use::Tested;
};

struct Nesting {
  std::vector<FieldPath> paths;
  bool flatten = false;  ///< The members of an object become fields such as `address_city`.
  /// For `flatten`: the names that are known to be columns. An object of such a name stays whole, and any other member
  /// that is null makes a null of those whose names start with its own.
  std::vector<std::string> columns;
  bool keeps_empty_lists = false;  ///< See `Record::is_empty_list`.
};

}  // namespace upsert
