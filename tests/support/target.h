// For tests that drive a dialect in their own process.
#pragma once

#include <memory>

#include "dialects/registry.h"

namespace upsert::test {

/// A connection with both its halves.
inline std::unique_ptr<Database> connect_to_target(const ConnectionSettings& settings) {
  return std::unique_ptr<Database>(&as_target(*connect(settings).release()));
}

}  // namespace upsert::test
