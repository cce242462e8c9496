// --create and --add-columns: the only ways in which a load changes a schema.
#pragma once

#include <span>

#include "loader/merge/transaction.h"
#include "sources/source.h"

namespace upsert {

/// What a load has made.
struct SchemaChange {
  bool new_table = false;
  Define definition;  ///< With no columns if it made nothing.
};

/// The load's table, after making it or adding to it as far as `options` allow.
Table provide_table(Transaction& transaction, const LoadOptions& options, std::span<const Part> parts,
                    SchemaChange& made);

/// Carries `change` out, and says so in a notice.
Table change_schema(Transaction& transaction, const SchemaChange& change);

}  // namespace upsert
