// Choosing the columns for each statement of a write.
#pragma once

#include <memory>
#include <vector>

#include "dialects/dialect.h"
#include "workers/messages.h"

namespace upsert {

class BatchWriter {
 public:
  /// `request` must outlive the writer.
  BatchWriter(Database& database, const Write& request);

  /// Returns the rows that the database says it wrote. May throw a Refusal.
  std::uint64_t write(Operation operation, RowStream& rows);

 private:
  std::uint64_t insert(RowStream& rows);

  const Plan* plan_;
  std::unique_ptr<TableWriter> table_;
  std::vector<std::size_t> updated_;
};

}  // namespace upsert
