// Keeping sequences ahead of the ids that a load writes itself.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "dialects/postgres/connection.h"

namespace upsert::postgres {

/// setval survives a rollback, so a dry run only checks the right to call it.
class Sequences {
 public:
  /// Where to keep the greatest id that has been written to a column. The reference lasts for one write.
  std::int64_t& greatest_id(const std::string& table_id, const std::string& column);

  /// Finds the sequences that lag behind. Throws a Failure if this role cannot tell, or cannot move them.
  /// Unless the ids `are_final`, it passes over one that would use up most of its sequence, as a slip of the keys may.
  void prepare(Connection& connection, bool are_final);
  void advance(Connection& connection) const;
  void clear() { *this = {}; }

 private:
  std::map<std::pair<std::string, std::string>, std::int64_t> greatest_ids_;
  std::map<std::string, std::int64_t> lagging_;
};

}  // namespace upsert::postgres
