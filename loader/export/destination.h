// Where an export's rows go.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/values/table.h"
#include "core/values/value.h"
#include "formats/common/record_source.h"
#include "loader/merge/transaction.h"

namespace upsert {

/// Readers see no new rows before `publish`. If the destination is destroyed first, the old output stays in place.
class Destination {
 public:
  virtual ~Destination() = default;

  /// Takes one value for each of the spec's columns. The values need only stay valid during the call.
  virtual void write(std::span<const Value> row) = 0;

  /// Replaces the old output with the rows written, and completes `report` and `notices`. Call it once, last.
  virtual void publish(ExportReport& report, Notices& notices) = 0;
};

/// Both functions throw a Failure of kind Setup if the destination cannot be written. The arguments must outlive the
/// destination.
std::unique_ptr<Destination> open_single_file(const ExportOptions& options, const ScanSpec& spec,
                                              Transaction& transaction);
std::unique_ptr<Destination> open_partitioned_folder(const ExportOptions& options, const ScanSpec& spec,
                                                     Transaction& transaction);

inline std::vector<Field> exported_fields(const ScanSpec& spec) {
  std::vector<Field> fields;
  fields.reserve(spec.columns.size());
  for (const Column& column : spec.columns) fields.push_back({column.name, column.type});
  return fields;
}

}  // namespace upsert
