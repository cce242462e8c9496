// Keeping sequences ahead of the ids that a load writes itself.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "dialects/postgres/connection.h"

namespace upsert::postgres {

/// setval survives a rollback, so a dry run calls only `prepare`, which checks the privileges for `advance`.
class Sequences {
 public:
  /// The greatest id written to a column, for the caller to raise. The reference is valid for one write.
  std::int64_t& greatest_id(const std::string& table_id, const std::string& column);

  /// Finds the sequences that lag behind the written ids. Throws a Failure if this role cannot read or move them.
  /// Unless `are_final`, skips a sequence if the greatest id would use up over half of its range, as a mistyped id
  /// might.
  void prepare(Connection& connection, bool are_final);
  /// Moves forward the sequences that `prepare` found.
  void advance(Connection& connection) const;
  void clear() { *this = {}; }

 private:
  std::map<std::pair<std::string, std::string>, std::int64_t> greatest_ids_;
  std::map<std::string, std::int64_t> lagging_;
};

}  // namespace upsert::postgres
