// What a worker does for a load whose source is a database: reading a query there, and making columns like its own
// here.
#pragma once

#include <functional>
#include <vector>

#include "workers/steps/define.h"
#include "workers/steps/select.h"

namespace upsert {

/// Until the next such request, a Define declares each new column as the model of that name is declared, if the
/// database has that type. The models come from a database of the same dialect.
struct UseModels {
  using Reply = Done;
  std::vector<Column> models;
};

/// As `define`, after a UseModels.
Table define_like(Database& database, const std::vector<Column>& models, const Define& request, bool pretend);

}  // namespace upsert
