// What a load has decided to write.
#pragma once

#include <array>
#include <cstdint>

#include "core/rows/spool.h"

namespace upsert {

/// In the order of writing, which lets a freed unique value be used again.
enum class Operation : std::uint8_t { Delete, Update, Insert };
inline constexpr std::array kOperations{Operation::Delete, Operation::Update, Operation::Insert};

/// For each operation, sorted runs of rows with their values `before` and after. An update's cells are the whole row as
/// it will be. A soft delete is an update that has no record.
struct Changes {
  SpoolRuns deletes;
  SpoolRuns updates;
  SpoolRuns inserts;

  static constexpr std::array kMembers{&Changes::deletes, &Changes::updates, &Changes::inserts};
  SpoolRuns& operator[](Operation operation) { return this->*kMembers.at(static_cast<std::size_t>(operation)); }
  const SpoolRuns& operator[](Operation operation) const {
    return this->*kMembers.at(static_cast<std::size_t>(operation));
  }

  std::uint64_t rows() const { return count_rows(deletes) + count_rows(updates) + count_rows(inserts); }

  Changes& operator+=(const Changes& other) {
    for (const Operation operation : kOperations) append_runs((*this)[operation], other[operation]);
    return *this;
  }
};

}  // namespace upsert
