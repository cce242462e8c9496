// Writing what a run has changed, or would change, as a changes file.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "loader/merge/merge.h"
#include "loader/planning/schema_changes.h"
#include "loader/records/recording.h"

namespace upsert {

struct RecordedLoad {
  const Recording* recording = nullptr;
  const SchemaChange* made = nullptr;
  bool cascade = false;
  Delivery delivery;
};

/// `loads` are in the order in which they ran.
void write_changes(const File& file, Transaction& transaction, std::span<const RecordedLoad> loads);

/// Writes them to the client's own file, if the options name one, in place of what an earlier attempt has written.
void share_changes(Transaction& transaction, std::span<const RecordedLoad> loads);

}  // namespace upsert
