// Picking out the changes that a preview shows.
#pragma once

#include "loader/reports/report.h"

namespace upsert {

/// Keeps up to `most` changes of each kind. Which ones depends neither on the database nor on the workers.
Preview make_preview(const Spool& spool, const Plan& plan, const Changes& changes, std::size_t most);

}  // namespace upsert
