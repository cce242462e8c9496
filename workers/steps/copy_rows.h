// Copying rows of a source database into a typed record file (formats/typed/), which a load then reads like any other.
#pragma once

#include <vector>

#include "core/base/file.h"
#include "core/values/cell.h"
#include "dialects/common/readable_database.h"
#include "workers/steps/step_context.h"
#include "workers/steps/value_census.h"

namespace upsert {

/// Replies with a table that has the query's columns. The worker's next CopyRows takes the query's rows.
struct OpenQuery {
  using Reply = Table;
  UserStatement statement;
};

/// The empty file comes with the request. Replies with a census for each of the spec's columns.
struct CopyRows {
  using Reply = std::vector<ValueCensus>;
  ScanSpec spec;
};

/// A `value` of a column of this `type`, as a load reads it. The cell's text lives until `scratch` is next used.
Cell cell_of_value(const ColumnType& type, const Value& value, Bytes& scratch);

/// Carries out a CopyRows. The rows are those of `query`, unless that is null.
std::vector<ValueCensus> copy_rows(const StepContext& context, ReadableDatabase& database, QueryResult* query,
                                   const ScanSpec& spec, const File& file);

}  // namespace upsert
