// Filling in the defaults that are the same for every row, so that records which lack different fields can still share
// one COPY. A single COPY is faster, and lets the rows refer to each other in any order.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/rows/row.h"
#include "core/rows/specs.h"
#include "dialects/postgres/connection.h"

namespace upsert::postgres {

/// The encoded cell of a column's default, or an empty string if the default is not a constant.
std::string constant_default(Connection& connection, const Table& table, const Column& column);

/// The encoded cells of a sample of kind Drawn. It is empty if the column has no default of its own.
std::string draw_defaults(Connection& connection, const Table& table, const Column& column);

/// A steady default has one value for the whole transaction, such as a constant or `now()`.
class PrecomputedDefaults {
 public:
  /// Asks the server for the steady defaults of the columns that only some of the inserted rows leave out.
  PrecomputedDefaults(Connection& connection, const ScanSpec& spec, Presences presence);

  /// The presence of the rows once they have been filled.
  const Presences& presence() const { return presence_; }

  /// Passes on `rows` with the steady defaults filled in. Both arguments must outlive the stream.
  class Filled final : public RowStream {
   public:
    Filled(const PrecomputedDefaults& defaults, RowStream& rows) : defaults_(&defaults), rows_(&rows) {}
    const Row* next() override;

   private:
    const PrecomputedDefaults* defaults_;
    RowStream* rows_;
    std::vector<Value> values_;
    Bytes cells_;
    Row row_;
  };

 private:
  Presences presence_;
  std::vector<std::pair<std::size_t, std::string>> cells_;  ///< A column, and its default as one encoded cell.
};

}  // namespace upsert::postgres
