// How a dialect makes itself known. A new database is a folder with one of these, and a line in registry.cpp.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "dialects/dialect.h"

namespace upsert {

struct Dialect {
  /// Nothing if `url` is not this dialect's.
  std::optional<DatabaseInfo> (*describe)(const std::string& url);
  std::unique_ptr<Database> (*connect)(const ConnectionSettings& settings);
  std::string (*library)();
};

namespace postgres {
extern const Dialect kDialect;
}
namespace sqlite {
extern const Dialect kDialect;
}

}  // namespace upsert
