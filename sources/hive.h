// Folders named `COLUMN=VALUE`, as Hive and Spark write and read them.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"

namespace upsert {

struct FolderColumn {
  std::string name;
  std::optional<std::string> value;  ///< Empty for NULL.
  std::size_t position = 0;          ///< Where the folder's name starts in the path.
};

/// The columns that the folders of `path` give, from the top down. Of two folders for one column, the lower counts.
std::vector<FolderColumn> folder_columns_of(std::string_view path);

/// Whether a folder named `COLUMN=VALUE` gives its files that column in a load.
using FolderTest = std::function<bool(const std::string& column)>;

/// Appends a folder's name, escaped so that it has no slash or NUL. NULL and every distinct text get different names.
void append_folder_name(Bytes& out, std::string_view column, std::optional<std::string_view> value);

/// `text` with each `%` and two hexadecimal digits replaced by that byte.
std::string percent_decoded(std::string_view text);

}  // namespace upsert
