// The plan by which one section of a changes file is carried out.
#pragma once

#include "core/plan.h"
#include "loader/changes/header.h"

namespace upsert {

/// Names from the file only ever choose among the table's own. Throws a Failure if the table lacks one.
Plan plan_replay(const Table& table, const Section& section);

/// The lock that it needs on `table`, which may still lack the columns that the section makes.
Lock lock_for_replay(const Table& table, const Section& section);

}  // namespace upsert
