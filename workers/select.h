// Reading the table's side of a load.
#pragma once

#include "dialects/dialect.h"
#include "workers/messages.h"
#include "workers/workbench.h"

namespace upsert {

std::optional<Selected> select(const Workbench& bench, Database& database, const Select& request);

void scan(Database& database, const Plan& plan, const std::function<void(Lot)>& send);

std::vector<std::string> sample(Database& database, const Sample& request);

}  // namespace upsert
