// The formats that are known, and how a file's name tells them apart.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "loader/formats/input.h"

namespace upsert {

struct Format {
  std::string_view name;  ///< Also the ending of a file's name.
  std::unique_ptr<RecordSource> (*read)(const Input&);
};

/// The format that is `chosen`, or else the one that `file_name` ends in. With neither, it throws Exit::Setup.
const Format& find_format(const std::optional<std::string>& chosen, std::string_view file_name);

}  // namespace upsert
